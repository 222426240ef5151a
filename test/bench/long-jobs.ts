import { benchChangeSet } from "./change-set";
import { benchDiscovery, budgets } from "./discovery";
import { atMost, rounded } from "./support/result";

/** The worst of the runs, of which the first is on a cold app. */
export async function discovery() {
  const runs = await benchDiscovery();
  return Object.entries(budgets).map(([unit, budget]) => {
    const name = unit === "seconds" ? "discovery" : `discovery-${unit}`;
    return atMost(budget, name, Math.max(...runs.map((run) => run[unit])), unit);
  });
}

export async function changeSet() {
  const [{ large, growth, ok }, paced] = [await benchChangeSet(), await benchChangeSet({ quotas: true })];
  const detail = `1,000 are answered in ${rounded(large.submitSeconds)} s and run in ${rounded(large.runSeconds)} s`;
  const pacing = `Under Azure's quotas, 1,000 run in ${rounded(paced.large.runSeconds)} s`;
  return [
    { ...atMost(1.25, "change-set", growth, "x an item's time among 100", detail), met: ok },
    {
      ...atMost(0, "change-set-throttled", paced.small.throttled + paced.large.throttled, "requests", pacing),
      met: paced.ok,
    },
  ];
}
