import { addSummaries, summarize } from "../compliance";
import type { ComplianceGap, Coverage, Finding } from "../contract/compliance";
import type { SweepSummary } from "../contract/sweep";
import { subscriptionScope } from "../governance/resource-id";
import { maskSecrets } from "../governance/secrets";
import { evaluateScope, type Progress } from "../operations/compliance/evaluate-scope";
import { Shelf } from "../operations/compliance/shelf";
import type { Services } from "../services";
import { packFindings, unpackFindings } from "../store/sweep-findings";
import { clearsFailures } from "./drift";
import { type BatchProgress, type BatchResult, batchName, type Plan, planName, progressName } from "./layout";
import { comparer, packPart } from "./parts";
import { openConnection } from "./plan";

const progressEveryMs = 1000;

const isAbove = ({ subscriptionId }: Finding) => subscriptionId === null;

/** Reads, judges, compares and stores some of a sweep's subscriptions. It is safe to run twice, even at once. */
export async function sweepBatch(services: Services, { id, connection }: SweepSummary, batch: number): Promise<void> {
  const { sweepFiles: files } = services;
  if (await files.read(batchName(id, batch))) return;
  const plan = await files.require<Plan>(planName(id));
  const comparerFor = comparer(files, plan);
  const guids = plan.batches[batch]?.map(({ subscriptionId }) => subscriptionId) ?? [];
  const steps = evaluateScope(await openConnection(services, connection), {
    scopes: guids.map((guid) => subscriptionScope(guid).id),
    parameters: plan.parameters,
    priority: "background",
    withAbove: true,
  });

  const result: BatchResult = { rows: 0, parts: [], summary: summarize([]), coverage: [], gaps: [], above: [] };
  const waiting = new Shelf(packFindings, unpackFindings);
  const addGaps = (gaps: ComplianceGap[]) =>
    result.gaps.push(...gaps.map((gap) => maskSecrets({ ...gap, subscriptionIds: gap.subscriptionIds ?? guids })));

  /** A function of its own, so that the findings can be collected while their part is being written. */
  async function conclude(coverage: Coverage, { findings, reconsider }: Progress) {
    const compare = await comparerFor(coverage);
    const scanned = waiting.take(coverage.subscriptionId);
    const driftWith = (last: Finding[]) => compare(scanned.concat(last.filter((one) => !isAbove(one))));
    const drift = driftWith(findings);
    const revised = clearsFailures(drift) ? await reconsider?.() : undefined;
    addGaps(revised?.gaps ?? []);
    return packPart(id, coverage.subscriptionId, revised ? driftWith(revised.findings) : drift);
  }

  let reportedAt = 0;
  for await (const step of steps) {
    const { findings, rowsRead, finished, gaps } = step;
    result.rows += rowsRead;
    addGaps(gaps);
    // A subscription's own last findings are needed at once, so they skip the shelf.
    waiting.add(finished.length > 0 ? findings.filter(isAbove) : findings);
    for (const coverage of finished) {
      const { part, bytes, summary } = await conclude(coverage, step);
      await files.writeBytes(part.name, bytes);
      result.parts.push(part);
      result.coverage.push(coverage);
      result.summary = addSummaries([result.summary, summary]);
    }
    if (Date.now() - reportedAt < progressEveryMs) continue;
    const progress: BatchProgress = { rows: result.rows, compared: result.parts.length };
    await files.overwrite(progressName(id, batch), progress);
    reportedAt = Date.now();
  }
  await files.overwrite(progressName(id, batch), { rows: result.rows, compared: guids.length } satisfies BatchProgress);
  await files.create(batchName(id, batch), { ...result, above: waiting.take(null) });
}
