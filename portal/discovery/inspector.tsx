import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { Compliance, Discovery } from "../../functions/contract/discovery";
import { counted } from "../../functions/contract/words";
import { SeverityMark } from "../compliance/marks";
import { verdicts } from "../compliance/statuses";
import { Badge } from "../ui/badge";
import { Disclosure } from "../ui/disclosure";
import { Code } from "../ui/facts";
import { Text } from "../ui/text";
import { edgeReads, exposures, isWhole } from "./marks";

export function Findings({ compliance, isWhole }: { compliance: Compliance; isWhole: boolean }) {
  if (!compliance) return <p className="text-sm text-muted">Unknown: compliance could not be checked.</p>;
  return (
    <div className="grid gap-3 text-sm">
      {compliance.findings.map(({ control, status, severity, reason }) => (
        <div key={`${control} ${status} ${reason}`}>
          <p className="mb-1 flex flex-wrap items-center gap-2">
            <Badge {...verdicts[status]} />
            <SeverityMark severity={severity} />
          </p>
          <Text>{reason}</Text>
          <code className="block text-xs text-muted">{control}</code>
        </div>
      ))}
      <p className="text-muted">
        {counted(compliance.passed, "check")} passed.{!isWhole && " The check has gaps, so there may be more findings."}
      </p>
    </div>
  );
}

function Topic({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="border-t px-4 py-3 text-sm">
      <h3 className="eyebrow mb-2">{title}</h3>
      {children}
    </div>
  );
}

/** All that is known of one resource, or of one outside the group that an edge leads to. */
export function Inspector({ report, id, onClose }: { report: Discovery; id: string; onClose(): void }) {
  const resource = report.resources.find((candidate) => candidate.id === id);
  const { name, type } = resource ?? report.draft.nodes.find((node) => node.id === id) ?? {};
  const edges = report.draft.edges.filter(({ from, to }) => from === id || to === id);
  return (
    <>
      <div className="flex items-start justify-between gap-2 py-3 pr-2 pl-4">
        <div className="min-w-0">
          <h2 className="font-semibold">
            <Text>{name}</Text>
          </h2>
          <p className="text-xs text-muted">
            <Text>{type}</Text>
          </p>
        </div>
        <button
          type="button"
          aria-label="Close details"
          onClick={onClose}
          className="button min-h-9 border-0 px-2.5 lg:min-h-9"
        >
          <X className="size-4" />
        </button>
      </div>
      <Topic title="Exposure">
        {resource ? (
          <Badge {...exposures[resource.exposure.level]} />
        ) : (
          "It is not among the group's resources, and was not read."
        )}
        {resource?.exposure.evidence.map((line) => (
          <p key={line} className="mt-1.5 text-xs text-muted">
            <Text>{line}</Text>
          </p>
        ))}
      </Topic>
      {resource && (
        <Topic title="Compliance">
          <Findings compliance={resource.compliance} isWhole={isWhole(report, "compliance")} />
        </Topic>
      )}
      <Topic title="Flows and links">
        {edges.length === 0 && (
          <p className="text-muted">
            {isWhole(report, ...edgeReads) ? "None in the draft." : "Unknown: the draft has gaps."}
          </p>
        )}
        <ul className="grid gap-2.5">
          {edges.flatMap(({ from, to, basis, evidence }) =>
            evidence.map(({ id: record, says }) => (
              <li key={`${from} ${to} ${record} ${says}`}>
                <span className="font-semibold">{basis === "observed" ? "Observed" : "Inferred"}.</span>{" "}
                <Text>{says}</Text>
                <code className="block text-xs text-muted">
                  <Text>{record.split("/").slice(-2).join("/")}</Text>
                </code>
              </li>
            )),
          )}
        </ul>
      </Topic>
      <div className="border-t px-4 py-1.5">
        <Disclosure label="As Azure describes it">
          <Code>{JSON.stringify({ id, ...resource?.details }, null, 1)}</Code>
        </Disclosure>
      </div>
    </>
  );
}
