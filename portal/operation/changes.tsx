import type { Preview } from "../../functions/contract/operation";
import { Text } from "../ui/text";

type Change = Preview["changes"][number];

const losesValue = ({ before, after }: Change) => before !== null && before !== after;
const lossOf = (change: Change) => Number(losesValue(change)) + Number(change.after === null);

/** Values that are removed or overwritten come first, since they are what is lost. */
export function Changes({ changes, of = "Tag" }: { changes: Change[]; of?: "Tag" | "Field" }) {
  if (changes.length === 0) return null;
  const ordered = changes.toSorted((a, b) => lossOf(b) - lossOf(a));
  return (
    <div className="overflow-hidden rounded-lg border bg-surface">
      <table className="w-full table-fixed text-left text-xs/5 [&_:is(th,td)]:px-3 [&_:is(th,td)]:py-1.5 [&_:is(th,td)]:align-top">
        <thead className="bg-sunken text-muted">
          <tr className="*:font-medium">
            <th scope="col">{of}</th>
            <th scope="col">Before</th>
            <th scope="col">After</th>
          </tr>
        </thead>
        <tbody className="font-mono">
          {ordered.map((change) => (
            <tr key={change.name} className="border-t">
              <th scope="row" className="font-normal">
                <Text>{change.name}</Text>
              </th>
              <td className={losesValue(change) ? "text-bad line-through" : "text-muted"}>
                <Value value={change.before} absent="Not set" />
              </td>
              <td
                className={
                  change.before === change.after
                    ? "text-muted"
                    : `font-semibold ${change.after === null ? "text-bad" : "text-good"}`
                }
              >
                <Value value={change.after} absent="Removed" />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Value({ value, absent }: { value: string | null; absent: string }) {
  if (value) return <Text>{value}</Text>;
  return <span className="font-sans">{value === null ? absent : "Empty"}</span>;
}
