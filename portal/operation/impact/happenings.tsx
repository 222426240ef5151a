import type { Happening } from "../../../functions/contract/impact";
import { lastSegment } from "../../../functions/contract/words";
import { Link } from "../../ui/link";
import { Text } from "../../ui/text";
import { TimeAgo } from "../../ui/time";

const isTrouble = (outcome: string) => /^(refused|error|failed|rejected|outcome_unknown)/i.test(outcome);

export function Happenings({ happenings, none }: { happenings: Happening[]; none: string }) {
  if (happenings.length === 0) return <p className="text-sm text-muted">{none}</p>;
  return (
    <ol className="grid grid-cols-1 gap-2.5">
      {happenings.map(({ at, action, outcome, by, target, operationId }) => (
        <li key={`${at} ${action} ${target}`} className="text-xs/5">
          <p className="flex justify-between gap-4">
            <span className="min-w-0 font-mono">
              {operationId ? (
                <Link href={`/operations/${operationId}`} className="link">
                  <Text>{action}</Text>
                </Link>
              ) : (
                <Text>{action}</Text>
              )}
            </span>
            <span className="text-muted">
              <TimeAgo at={at} />
            </span>
          </p>
          <p className={isTrouble(outcome) ? "text-bad" : "text-muted"}>
            <Text>{[outcome, target && lastSegment(target), by && `by ${by}`].filter(Boolean).join(" · ")}</Text>
          </p>
        </li>
      ))}
    </ol>
  );
}
