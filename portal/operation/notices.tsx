import { ListChecks, Siren, Snowflake, Undo2 } from "lucide-react";
import { Callout } from "../ui/callout";
import { Link } from "../ui/link";
import { Text } from "../ui/text";
import { Time } from "../ui/time";
import type { OperationProps } from "./props";

/** What makes this request unlike the usual one. */
export function Notices({ operation: { frozen, approval, undoes, partOf } }: OperationProps) {
  const overrides = approval?.decisions.filter(({ breakGlass }) => breakGlass) ?? [];
  return (
    <div className="mb-4 grid grid-cols-1 gap-2.5 empty:hidden xl:mb-5">
      {overrides.map(({ by, comment }) => (
        <Callout key={by.id} Icon={Siren} tone="tone-bad">
          <strong className="font-semibold">
            <Text>{by.name}</Text> broke the glass:
          </strong>{" "}
          “<Text>{comment}</Text>”
        </Callout>
      ))}
      {frozen && (
        <Callout Icon={Snowflake} tone="tone-accent">
          <strong className="font-semibold">
            Changes are frozen until <Time at={frozen.until} />
            {frozen.orLater && " or later"}.
          </strong>{" "}
          <Text>{frozen.reason}</Text>
        </Callout>
      )}
      {partOf && (
        <Callout Icon={ListChecks} tone="tone-neutral">
          This is one item of{" "}
          <Link href={`/operations/${partOf.id}`} className="link">
            a change set
          </Link>
          , and was decided with it.
        </Callout>
      )}
      {undoes && (
        <Callout Icon={Undo2} tone="tone-neutral">
          This takes back{" "}
          <Link href={`/operations/${undoes}`} className="link">
            an earlier tag change
          </Link>
          .
        </Callout>
      )}
    </div>
  );
}
