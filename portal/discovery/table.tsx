import type { ReactNode } from "react";

interface Props {
  caption: string;
  heads: string[];
  rows: [key: string, ...cells: ReactNode[]][];
}

/** On a narrow screen it scrolls sideways by itself, with the keyboard too. */
export function Table({ caption, heads, rows }: Props) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <section aria-label={caption} tabIndex={0} className="relative overflow-x-auto -outline-offset-2">
      <table className="w-full min-w-lg text-left text-sm">
        <caption className="sr-only">{caption}</caption>
        <thead className="text-xs text-muted">
          <tr>
            {heads.map((head) => (
              <th key={head} scope="col" className="py-2 pr-4 font-medium whitespace-nowrap last:pr-0">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([key, ...cells]) => (
            <tr key={key} className="border-t">
              {heads.map((head, index) => (
                <td key={head} className="min-w-28 py-2 pr-4 align-top last:pr-0">
                  {cells[index]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
