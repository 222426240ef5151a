import { type Item, type SetOperation, setHashOf } from "../governance/change-sets/record";
import { digestOf } from "../governance/digest";
import { PromiseCache } from "../promise-cache";
import { Blobs } from "./blobs";
import type { Storage } from "./storage";

const nameOf = (id: string, digest: string) => `${id}/items-${digest}.json`;

/** A set's items are too large for its row. They are named by their digest, so racing repeats cannot mix theirs up. */
export class ChangeSetStore {
  private readonly recent = new PromiseCache<Item[]>(600, 16);

  private readonly blobs: Blobs;

  constructor(storage: Storage) {
    this.blobs = new Blobs(storage, "results");
  }

  /** Returns their digest. */
  async save(id: string, items: Item[]): Promise<string> {
    const digest = digestOf(items);
    await this.blobs.create(nameOf(id, digest), items);
    return digest;
  }

  /** Throws unless they are the very items that the set's hash covers. */
  itemsOf({ id, set, requestHash }: SetOperation): Promise<Item[]> {
    const name = nameOf(id, set.itemsDigest);
    return this.recent.get(name, async () => {
      const items = await this.blobs.get<Item[]>(name);
      if (items && digestOf(items) === set.itemsDigest && setHashOf(items, set) === requestHash) return items;
      throw new Error(`The items of ${id} are missing, or are not those that were asked for.`);
    });
  }
}
