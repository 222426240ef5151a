import { Cron } from "croner";
import type { Freeze, Frozen } from "../contract/freeze";
import { Problem } from "../contract/problem";

/** Every item of a change set asks about the same moment, and a time zone is slow to work out. */
const lastAnswers = new WeakMap<Freeze, { now: number; end?: number }>();

function endOf(freeze: Freeze, now: number): number | undefined {
  if ("from" in freeze) return Date.parse(freeze.from) <= now ? Date.parse(freeze.to) : undefined;
  const last = lastAnswers.get(freeze);
  if (last?.now === now) return last.end;
  const length = freeze.minutes * 60_000;
  const start = new Cron(freeze.cron, { timezone: freeze.timeZone }).nextRun(new Date(now - length));
  const end = start && start.getTime() <= now ? start.getTime() + length : undefined;
  lastAnswers.set(freeze, { now, end });
  return end;
}

/** Of the windows that are open at this moment, the one that ends last. */
export function frozenAt(freezes: Freeze[], now: string): Frozen | undefined {
  const open = freezes.flatMap((freeze) => {
    const end = endOf(freeze, Date.parse(now));
    return end !== undefined && end > Date.parse(now) ? [{ end, reason: freeze.reason }] : [];
  });
  const [last] = open.sort((left, right) => right.end - left.end);
  return last && { until: new Date(last.end).toISOString(), reason: last.reason };
}

export const describeFreeze = ({ until, reason }: Frozen) =>
  `Changes to this target are frozen until ${until}${reason ? ` (${reason})` : ""}.`;

export function changeFrozen(frozen: Frozen, hint = "Nothing was sent. Ask again when the freeze is over."): Problem {
  return new Problem("CHANGE_FROZEN", describeFreeze(frozen), hint);
}
