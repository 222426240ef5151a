import type { SweptFinding } from "../../../functions/contract/sweep";
import { lastSegment } from "../../../functions/contract/words";
import { Badge } from "../../ui/badge";
import { changes, verdicts } from "../statuses";
import type { FindingContext } from "./context";

export const keyOf = ({ control, resourceId }: SweptFinding) => `${control} ${resourceId}`;

export function nameOf({ resourceId, subscriptionId }: SweptFinding, { subscriptions }: FindingContext): string {
  const name = lastSegment(resourceId) || resourceId;
  return name === subscriptionId ? (subscriptions[name] ?? name) : name;
}

export const groupOf = ({ resourceId }: SweptFinding) => /\/resourceGroups\/([^/]+)\//i.exec(resourceId)?.[1];

/** What is gone keeps its last verdict, which is no longer true of anything. */
export const isGone = ({ change }: SweptFinding) => change?.kind === "gone";

export function FindingBadges({ finding }: { finding: SweptFinding }) {
  const { status, exemption, change } = finding;
  return (
    <>
      {!isGone(finding) && <Badge {...verdicts[status]} />}
      {exemption && <Badge {...verdicts.exempt} />}
      {change && <Badge {...changes[change.kind]} />}
    </>
  );
}
