/** One figure. `target` and `met` are null for a figure that is only reported, and `value` for one that was skipped. */
export interface Result {
  name: string;
  value: number | null;
  unit: string;
  target: number | null;
  met: boolean | null;
  detail?: string;
}

export const rounded = (value: number) => Number(value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2));

export function figure(name: string, value: number, unit: string, detail?: string): Result {
  return { name, value: rounded(value), unit, target: null, met: null, detail };
}

export function atLeast(target: number, ...[name, value, unit, detail]: Parameters<typeof figure>): Result {
  return { ...figure(name, value, unit, detail), target: rounded(target), met: value >= target };
}

export function atMost(target: number, ...[name, value, unit, detail]: Parameters<typeof figure>): Result {
  return { ...figure(name, value, unit, detail), target: rounded(target), met: value <= target };
}

export function skipped(name: string, why: string): Result {
  return { name, value: null, unit: "", target: null, met: null, detail: `Skipped: ${why}` };
}

/** The worst of several figures that share an upper bound, followed by each. */
export function worstOf(name: string, parts: Result[]): Result[] {
  const worst = parts.reduce((left, right) => (Number(right.value) > Number(left.value) ? right : left));
  return [{ ...worst, name, met: parts.every(({ met }) => met), detail: `The worst is ${worst.name}` }, ...parts];
}
