import type { Change } from "../../../functions/contract/compliance";
import { numeral } from "../../../functions/contract/words";
import { Link } from "../../ui/link";
import { Part } from "../../ui/part";
import { findingsPath } from "../paths";
import type { Results } from "../report";
import { changes } from "../statuses";

const title = "Since the last sweep";

export function Changes({ sweep: { id, totals } }: Results) {
  if (!totals?.comparedWith) {
    return (
      <Part title={title}>
        <p className="text-sm text-muted">
          This is the connection's first sweep. The next one will show what is new, what regressed and what was fixed.
        </p>
      </Part>
    );
  }
  const all = (
    <Link href={findingsPath(id, { change: "any" })} className="link">
      All changes
    </Link>
  );
  return (
    <Part title={title} note={Object.values(totals.changes).some(Boolean) ? all : "Nothing changed"}>
      <ul className="-mx-2 -mb-2">
        {Object.entries(changes).map(([change, { label, meaning, Icon, tone }]) => {
          const count = totals.changes[change as Change["kind"]];
          return (
            <li key={change}>
              <Link
                href={findingsPath(id, { change })}
                className={`${count > 0 ? tone : "tone-neutral"} flex items-center gap-3 rounded-lg px-2 py-0.75 hover:bg-sunken/60`}
              >
                <span className="grid size-7 shrink-0 place-items-center rounded-full bg-tone-soft text-tone">
                  <Icon className="size-3.5" />
                </span>
                <span className="grow text-sm font-medium">
                  {label}
                  <span className="block text-xs font-normal text-muted">{meaning}</span>
                </span>
                <span className={`shrink-0 tabular-nums ${count > 0 ? "font-semibold" : "text-muted"}`}>
                  {numeral(count)}
                </span>
              </Link>
            </li>
          );
        })}
      </ul>
    </Part>
  );
}
