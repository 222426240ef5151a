import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Answer } from "../contract/answer";
import type { Operation } from "../governance/operation/record";
import { Blobs } from "./blobs";
import { fromColumns, toColumns, type Versioned } from "./documents";
import { ignoring, type Storage } from "./storage";

type Row = Versioned<Operation> & { writer: unknown };

const rowKey = "operation";
const rowOf = (operation: Operation) => ({ partitionKey: operation.id, rowKey, ...toColumns(operation) });

/** The truth about every operation. All changes to one are ordered by its ETag. */
export class OperationStore {
  /** Emits an operation's id when this instance changes it, which spares waiters a poll. */
  readonly changes = new EventEmitter().setMaxListeners(0);

  private readonly results: Blobs;

  constructor(private readonly storage: Storage) {
    this.results = new Blobs(storage, "results");
  }

  async get(id: string): Promise<Operation | undefined> {
    return (await this.load(id))?.document;
  }

  /** Stores the operation unless its id is taken, and returns whichever is stored. */
  async insert(operation: Operation): Promise<Operation> {
    const inserted = await this.storage.run(({ tables }, deadline) =>
      tables.operations.createEntity(rowOf(operation), deadline).catch(ignoring(409)),
    );
    return inserted ? operation : (await this.loadExisting(operation.id)).document;
  }

  /** Applies a pure transition, again on the newer record whenever another writer got in first. */
  async update(id: string, transition: (operation: Operation, now: string) => Operation): Promise<Operation> {
    const self = randomUUID();
    for (;;) {
      const { document, etag, writer } = await this.loadExisting(id);
      // The SDK's retry of a write whose answer was lost is refused because of that very write.
      if (writer === self) return document;
      const next = transition(document, new Date().toISOString());
      if (next === document) return document;

      const written = await this.storage.run(({ tables }, deadline) =>
        tables.operations
          .updateEntity({ ...rowOf(next), writer: self }, "Replace", { ...deadline, etag })
          .catch(ignoring(412)),
      );
      if (!written) continue;
      this.changes.emit(id);
      return next;
    }
  }

  /** A read's answer can be far larger than a table row, so it is kept in a blob. */
  async saveAnswer(id: string, answer: Answer): Promise<void> {
    await this.results.create(`${id}.json`, answer);
  }

  getAnswer(id: string): Promise<Answer | undefined> {
    return this.results.get(`${id}.json`);
  }

  private load(id: string): Promise<Row | undefined> {
    return this.storage.run(async ({ tables }, deadline) => {
      const row = await tables.operations.getEntity(id, rowKey, deadline).catch(ignoring(404));
      return row && { document: fromColumns<Operation>(row), etag: row.etag, writer: row.writer };
    });
  }

  private async loadExisting(id: string): Promise<Row> {
    const stored = await this.load(id);
    if (!stored) throw new Error(`Operation ${id} is not in the store.`);
    return stored;
  }
}
