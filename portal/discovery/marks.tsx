import { CircleHelp, CircleX, Globe, Lock, Minus, ShieldHalf } from "lucide-react";
import type { Compliance, Discovery, Exposure } from "../../functions/contract/discovery";
import { exposureLabels, isPublic, type ReadName } from "../../functions/contract/discovery-labels";
import { numeral } from "../../functions/contract/words";
import type { Status } from "../ui/badge";

export const exposures: Record<Exposure["level"], Status> = {
  public: { label: exposureLabels.public, Icon: Globe, tone: "tone-warn" },
  restricted: { label: exposureLabels.restricted, Icon: ShieldHalf, tone: "tone-warn" },
  private: { label: exposureLabels.private, Icon: Lock, tone: "tone-neutral" },
  unknown: { label: exposureLabels.unknown, Icon: CircleHelp, tone: "tone-neutral" },
  not_assessed: { label: exposureLabels.not_assessed, Icon: Minus, tone: "tone-neutral" },
};

export const failuresOf = (compliance?: Compliance) =>
  compliance?.findings.filter(({ status }) => status === "fail").length ?? 0;
export const shortType = (type: string) => type.replace(/^microsoft\./i, "");

/** Whether finding nothing in these reads means that there is nothing. */
export const isWhole = ({ reads }: Discovery, ...names: ReadName[]) =>
  [...names, "visibility" as const].every((name) => reads[name] === "whole");
export const edgeReads: ReadName[] = ["configuration", "roleAssignments", "roleDefinitions", "privateEndpoints"];

/** Part of a count is a lower bound, and never a zero. */
export const countOf = (count: number, isAll: boolean) =>
  isAll ? numeral(count) : count > 0 ? `At least ${numeral(count)}` : "Unknown";

/** What stands out about a resource, small enough for a node of the diagram. */
export function Marks({ level, failures }: { level: Exposure["level"]; failures: number }) {
  const { Icon, tone } = exposures[level];
  return (
    <span className="flex shrink-0 items-center gap-2 text-xs font-semibold empty:hidden">
      {(isPublic(level) || level === "unknown") && (
        <span className={`${tone} flex items-center gap-1 text-tone`}>
          <Icon className="size-3.5" />
          {{ public: "Public", restricted: "Firewalled" }[level as string] ?? "Unknown"}
        </span>
      )}
      {failures > 0 && (
        <span className="flex items-center gap-1 text-bad">
          <CircleX className="size-3.5" />
          {failures}
          <span className="sr-only">failing</span>
        </span>
      )}
    </span>
  );
}
