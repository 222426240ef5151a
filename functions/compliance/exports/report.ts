import type { ComplianceGap, Finding } from "../../contract/compliance";
import { chunked } from "../../governance/lists";

/** Findings come in batches, such as one stored blob at a time, so that no export holds them all. */
export interface Report {
  batches: Iterable<Finding[]> | AsyncIterable<Finding[]>;
  gaps: ComplianceGap[];
}

/** Small enough for the text of a chunk to stay in the young heap. */
const chunkSize = 100;

export async function* chunksOf({ batches }: Report): AsyncGenerator<Finding[]> {
  for await (const batch of batches) yield* chunked(batch, chunkSize);
}

/** The inside of a JSON array. */
export async function* jsonEntries(
  report: Report,
  entriesOf: (findings: Finding[]) => unknown[],
): AsyncGenerator<string> {
  let separator = "\n";
  for await (const findings of chunksOf(report)) {
    const entries = entriesOf(findings);
    if (entries.length === 0) continue;
    yield separator + JSON.stringify(entries).slice(1, -1);
    separator = ",\n";
  }
}

export const evidenceText = ({ evidence }: Finding) =>
  evidence.map(({ property, value }) => `${property} = ${value ?? "(not set)"}`).join("; ");
