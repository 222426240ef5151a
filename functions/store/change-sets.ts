import { type Item, type SetOperation, setHashOf } from "../governance/change-sets/record";
import { digestOf } from "../governance/digest";
import { PromiseCache } from "../promise-cache";
import { readBlob, writeBlob } from "./documents";
import type { Storage } from "./storage";

const nameOf = (id: string, digest: string) => `${id}/items-${digest}.json`;

/** A set's items are too large for its row. They are named by their digest, so racing repeats cannot mix theirs up. */
export class ChangeSetStore {
  private readonly recent = new PromiseCache<Item[]>(600, 16);

  constructor(private readonly storage: Storage) {}

  /** Returns their digest. */
  async save(id: string, items: Item[]): Promise<string> {
    const digest = digestOf(items);
    await this.storage.run(({ containers }, deadline) =>
      writeBlob(containers.results, nameOf(id, digest), items, { ...deadline, conditions: { ifNoneMatch: "*" } }),
    );
    return digest;
  }

  /** Throws unless they are the very items that the set's hash covers. */
  itemsOf({ id, set, requestHash }: SetOperation): Promise<Item[]> {
    const name = nameOf(id, set.itemsDigest);
    return this.recent.get(name, async () => {
      const { document: items } =
        (await this.storage.run(({ containers }, deadline) => readBlob<Item[]>(containers.results, name, deadline))) ??
        {};
      if (items && digestOf(items) === set.itemsDigest && setHashOf(items, set) === requestHash) return items;
      throw new Error(`The items of ${id} are missing, or are not those that were asked for.`);
    });
  }
}
