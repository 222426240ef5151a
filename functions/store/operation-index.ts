import { odata } from "@azure/data-tables";
import type { OperationState, OperationSummary } from "../contract/operation";
import { newestFirstKey } from "../newest-first";
import { fromColumns, toColumns } from "./documents";
import { ignoring, type Storage } from "./storage";

type Kind = "read" | "change";

/** What an operation counts for against its agent's limits. */
export interface Load {
  changes?: number;
  asks?: boolean;
}

export interface OpenEntry extends Load {
  id: string;
  kind: Kind;
  createdAt: string;
  etag: string;
}

const openPartition = "open";
const kindOf = ({ effect }: Pick<OperationSummary, "effect">): Kind => (effect === "read" ? "read" : "change");

/** Sorts newest first, which is the only order that a table gives cheaply. */
export const historyKeyOf = ({ id, endedAt, createdAt }: OperationSummary) =>
  `${newestFirstKey(endedAt ?? createdAt)}_${id}`;

/**
 * Finds operations without scanning them all. An operation is entered as open before it is stored, and stays so until
 * its ending is in the audit log and the history, so whatever a crash interrupts can be found and finished.
 */
export class OperationIndex {
  constructor(private readonly storage: Storage) {}

  async markOpen(
    operation: Pick<OperationSummary, "id" | "effect" | "createdAt" | "agent">,
    load?: Load,
  ): Promise<void> {
    const entry = { kind: kindOf(operation), createdAt: operation.createdAt, ...load };
    const row = { partitionKey: openPartition, rowKey: operation.id, agentId: operation.agent.id, ...toColumns(entry) };
    await this.storage.run(({ tables }, deadline) => tables.openOperations.upsertEntity(row, "Replace", deadline));
  }

  /** With an ETag, an entry that was written again meanwhile stays. */
  async removeOpen(id: string, etag?: string): Promise<void> {
    await this.storage.run(({ tables }, deadline) =>
      tables.openOperations.deleteEntity(openPartition, id, { ...deadline, etag }).catch(ignoring(404, 412)),
    );
  }

  listOpen(agentId?: string): Promise<OpenEntry[]> {
    const queryOptions = agentId === undefined ? {} : { filter: odata`agentId eq ${agentId}` };
    return this.storage.run(async ({ tables }, deadline) => {
      const entries: OpenEntry[] = [];
      for await (const row of tables.openOperations.listEntities({ ...deadline, queryOptions })) {
        entries.push({
          ...fromColumns<Omit<OpenEntry, "id" | "etag">>(row),
          id: String(row.rowKey),
          etag: row.etag,
        });
      }
      return entries;
    });
  }

  isInHistory(summary: OperationSummary): Promise<boolean> {
    return this.storage.run(async ({ tables }, deadline) => {
      const row = await tables.endedOperations
        .getEntity(kindOf(summary), historyKeyOf(summary), deadline)
        .catch(ignoring(404));
      return row !== undefined;
    });
  }

  async addToHistory(summary: OperationSummary): Promise<void> {
    const keys = { partitionKey: kindOf(summary), rowKey: historyKeyOf(summary) };
    const row = { ...keys, state: summary.state, agentId: summary.agent.id, ...toColumns(summary) };
    await this.storage.run(({ tables }, deadline) => tables.endedOperations.upsertEntity(row, "Replace", deadline));
  }

  /** Ended changes, newest first. */
  listHistory(query: {
    state?: OperationState;
    agent?: string;
    after?: string;
    limit: number;
  }): Promise<OperationSummary[]> {
    const conditions = [
      odata`PartitionKey eq 'change' and RowKey gt ${query.after ?? "0"}`,
      query.state && odata`state eq ${query.state}`,
      query.agent && odata`agentId eq ${query.agent}`,
    ];
    const queryOptions = { filter: conditions.filter(Boolean).join(" and ") };
    return this.storage.run(async ({ tables }, deadline) => {
      const summaries: OperationSummary[] = [];
      const pages = tables.endedOperations
        .listEntities({ ...deadline, queryOptions })
        .byPage({ maxPageSize: Math.min(query.limit, 1000) });
      for await (const page of pages) {
        summaries.push(...page.map((row) => fromColumns<OperationSummary>(row)));
        if (summaries.length >= query.limit) break;
      }
      return summaries.slice(0, query.limit);
    });
  }
}
