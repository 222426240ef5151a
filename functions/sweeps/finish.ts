import pLimit from "p-limit";
import { addSummaries } from "../compliance";
import type { Coverage, Table } from "../contract/compliance";
import { Problem } from "../contract/problem";
import type { SweepSummary } from "../contract/sweep";
import { toProblem } from "../faults";
import type { Services } from "../services";
import { type BatchResult, batchName, indexOf, type PartList, type Plan, resultName, type SweepResult } from "./layout";
import { endSweep, failSweep } from "./ledger";
import { comparer, packPart } from "./parts";

const statesOf = ({ tables }: Coverage) => Object.values(tables);

/** What lies above subscriptions is seen only through them, so a table is whole there if it was whole in all. */
function coverageAbove(coverage: Coverage[]): Coverage {
  const names = new Set(coverage.flatMap(({ tables }) => Object.keys(tables) as Table[]));
  const stateOf = (name: Table) => (coverage.every(({ tables }) => tables[name] === "whole") ? "whole" : "partial");
  return { subscriptionId: null, tables: Object.fromEntries([...names].map((name) => [name, stateOf(name)])) };
}

function nothingSeen([first]: BatchResult[]): Problem {
  const gap = first?.gaps[0];
  return new Problem(
    "SWEEP_READ_NOTHING",
    `The sweep could read nothing. ${gap?.detail ?? "The connection sees no subscription."}`,
    gap?.hint ?? "Give the connection the Reader role on the subscriptions to sweep.",
  );
}

async function combine(services: Services, id: string, plan: Plan, batches: BatchResult[]): Promise<SweepResult> {
  const coverage = batches.flatMap((batch) => batch.coverage);
  const { sweepFiles: files } = services;
  const compare = await comparer(files, plan)(coverageAbove(coverage));
  const above = packPart(id, null, compare(batches.flatMap((batch) => batch.above)));
  await files.writeBytes(above.part.name, above.bytes);
  const aboveList = `${above.part.name}.json`;
  await files.create(aboveList, { parts: [above.part] } satisfies PartList);
  const subscriptions = plan.batches.flat();
  const names = new Map(subscriptions.map(({ subscriptionId, name }) => [subscriptionId, name]));
  return {
    startedAt: plan.startedAt,
    subscriptions,
    indexes: [indexOf(aboveList, [above.part]), ...batches.map(({ parts }, at) => indexOf(batchName(id, at), parts))],
    report: {
      summary: addSummaries([above.summary, ...batches.map(({ summary }) => summary)]),
      coverage: coverage.map((entry) => ({ ...entry, name: names.get(entry.subscriptionId ?? "") })),
      gaps: batches.flatMap(({ gaps }) => gaps),
      controls: plan.controls,
      requiredTags: plan.parameters.requiredTags,
    },
  };
}

/** Puts the batches together, once all are stored. */
export async function finishSweep(services: Services, sweep: SweepSummary, plan: Plan): Promise<void> {
  const { sweepFiles: files } = services;
  const batches = await pLimit(8).map(plan.batches, (_, batch) =>
    files.require<BatchResult>(batchName(sweep.id, batch)),
  );
  const states = batches.flatMap(({ coverage }) => coverage.flatMap(statesOf));
  // The batches are stored, so trying again would find the same.
  if (plan.controls.length > 0 && states.every((state) => state === "failed"))
    return failSweep(services, sweep, toProblem(nothingSeen(batches), sweep.id));
  const result = await combine(services, sweep.id, plan, batches);
  await files.create(resultName(sweep.id), result);

  const changes = { new: 0, regressed: 0, no_longer_evaluable: 0, fixed: 0, gone: 0 };
  for (const { change, count } of result.indexes.flatMap(({ groups }) => groups)) if (change) changes[change] += count;
  const { summary, coverage, gaps } = result.report;
  const totals = {
    findings: summary.total,
    changes,
    comparedWith: plan.comparedWith,
    rows: batches.reduce((sum, { rows }) => sum + rows, 0),
    subscriptions: coverage.length,
    wholeSubscriptions: coverage.filter((entry) => statesOf(entry).every((state) => state === "whole")).length,
    gaps: gaps.length,
  };
  await endSweep(services, sweep, { state: "succeeded", totals });
}
