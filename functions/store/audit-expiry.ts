import { odata } from "@azure/data-tables";
import { newestFirstKey } from "../newest-first";
import { ignoring, type Storage } from "./storage";

export interface Expired {
  id: string;
  partitionKey: string;
  rowKey: string;
}

/** Some of the operations that ended before a time, from the history. */
export function listEndedBefore(storage: Storage, time: string, most: number): Promise<Expired[]> {
  return storage.run(async ({ tables }, deadline) => {
    const expired: Expired[] = [];
    for (const partitionKey of ["change", "read"]) {
      const filter = odata`PartitionKey eq ${partitionKey} and RowKey gt ${newestFirstKey(time)}`;
      const queryOptions = { filter, select: ["rowKey"] };
      for await (const { rowKey = "" } of tables.endedOperations.listEntities({ ...deadline, queryOptions })) {
        if (expired.push({ id: rowKey.slice(rowKey.indexOf("_") + 1), partitionKey, rowKey }) === most) return expired;
      }
    }
    return expired;
  });
}

/** Its result, then the operation, and last the history's row, by which a crash in between is made good. */
export async function removeOperation(storage: Storage, { id, partitionKey, rowKey }: Expired): Promise<void> {
  await storage.run(async ({ tables, containers }, deadline) => {
    await containers.results.deleteBlob(`${id}.json`, deadline).catch(ignoring(404));
    await tables.operations.deleteEntity(id, "operation", deadline).catch(ignoring(404));
    await tables.endedOperations.deleteEntity(partitionKey, rowKey, deadline).catch(ignoring(404));
  });
}
