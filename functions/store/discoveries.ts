import type { Discovery, DiscoverySummary } from "../contract/discovery";
import { foldCase } from "../governance/resource-id";
import { readBlob, writeBlob } from "./documents";
import type { Storage } from "./storage";

const keptPerGroup = 10;
const keptInAll = 500;
const indexName = "index.json";
const reportName = (id: string) => `reports/${id}.json`;

/** Two connections may see different parts of one group, so each has its own history. */
const groupKeyOf = ({ connection, groupId }: DiscoverySummary) => `${connection} ${foldCase(groupId)}`;
export const isOfSameGroup = (left: DiscoverySummary, right: DiscoverySummary) =>
  groupKeyOf(left) === groupKeyOf(right);

function retained(newestFirst: DiscoverySummary[]): DiscoverySummary[] {
  const counts = new Map<string, number>();
  const isWithinCount = (summary: DiscoverySummary) => {
    const count = (counts.get(groupKeyOf(summary)) ?? 0) + 1;
    counts.set(groupKeyOf(summary), count);
    return count <= keptPerGroup;
  };
  return newestFirst.filter(isWithinCount).slice(0, keptInAll);
}

/** The last discoveries of each group: their reports, and one index of them all. */
export class DiscoveryStore {
  constructor(private readonly storage: Storage) {}

  /** Newest first. */
  async list(): Promise<DiscoverySummary[]> {
    return (await this.read<DiscoverySummary[]>(indexName))?.document ?? [];
  }

  async report(id: string): Promise<Discovery | undefined> {
    return (await this.read<Discovery>(reportName(id)))?.document;
  }

  /** An activity can run twice, and then the first report stays. */
  async keep(summary: DiscoverySummary, report: Discovery): Promise<void> {
    await this.write(reportName(summary.id), report);
    for (;;) {
      const { document: known = [], etag } = (await this.read<DiscoverySummary[]>(indexName)) ?? {};
      if (known.some(({ id }) => id === summary.id)) return;
      const kept = retained([summary, ...known]);
      // Reports go before their entries, so that a crash leaves none that nothing names.
      for (const { id } of known.filter((earlier) => !kept.includes(earlier))) await this.remove(reportName(id));
      if (await this.write(indexName, kept, etag)) return;
    }
  }

  private read<Document>(name: string) {
    return this.storage.run(({ containers }, deadline) => readBlob<Document>(containers.discoveries, name, deadline));
  }

  private write(name: string, document: unknown, etag?: string): Promise<boolean> {
    const conditions = etag ? { ifMatch: etag } : { ifNoneMatch: "*" as const };
    return this.storage.run(({ containers }, deadline) =>
      writeBlob(containers.discoveries, name, document, { ...deadline, conditions }),
    );
  }

  private async remove(name: string): Promise<void> {
    await this.storage.run(({ containers }, deadline) =>
      containers.discoveries.getBlobClient(name).deleteIfExists(deadline),
    );
  }
}
