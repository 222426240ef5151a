import { readBlob, writeBlob } from "./documents";
import { ignoring, type Storage } from "./storage";

const owed = "owed/";
const nameOf = (operationId: string) => `signed/${operationId}.json`;

/** Signed receipts, and a note of each that could not be signed yet. */
export class ReceiptStore {
  constructor(private readonly storage: Storage) {}

  async get(operationId: string): Promise<string | undefined> {
    const stored = await this.storage.run(({ containers }, deadline) =>
      readBlob<string>(containers.receipts, nameOf(operationId), deadline),
    );
    return stored?.document;
  }

  /** Stores the receipt unless the operation has one, and returns whichever is stored. */
  async add(operationId: string, jws: string): Promise<string> {
    const isFirst = await this.storage.run(({ containers }, deadline) =>
      writeBlob(containers.receipts, nameOf(operationId), jws, { ...deadline, conditions: { ifNoneMatch: "*" } }),
    );
    return isFirst ? jws : ((await this.get(operationId)) ?? jws);
  }

  async owe(operationId: string): Promise<void> {
    await this.storage.run(({ containers }, deadline) =>
      writeBlob(containers.receipts, owed + operationId, operationId, deadline),
    );
  }

  listOwed(most: number): Promise<string[]> {
    return this.storage.run(async ({ containers }, deadline) => {
      const ids: string[] = [];
      for await (const { name } of containers.receipts.listBlobsFlat({ ...deadline, prefix: owed }))
        if (ids.push(name.slice(owed.length)) === most) break;
      return ids;
    });
  }

  clearOwed(operationId: string): Promise<void> {
    return this.removeBlob(owed + operationId);
  }

  remove(operationId: string): Promise<void> {
    return this.removeBlob(nameOf(operationId));
  }

  private async removeBlob(name: string): Promise<void> {
    await this.storage.run(({ containers }, deadline) =>
      containers.receipts.deleteBlob(name, deadline).catch(ignoring(404)),
    );
  }
}
