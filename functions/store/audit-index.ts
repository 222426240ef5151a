// For each day that has ended, what its hours hold, so that a search reads only the hours with a match.
import { buffer } from "node:stream/consumers";
import { LRUCache } from "lru-cache";
import { type Facets, facetsOf } from "../audit/filters";
import { type AuditFile, type AuditFiles, recordIn } from "./audit-files";
import { compress, decompress } from "./documents";
import { ignoring, type Storage } from "./storage";

/** An hour with more different records than this is not worth listing, and is read whole. */
const mostFacetsPerHour = 2000;
const chunkBytes = 2 * 1024 * 1024;

export interface IndexedHour {
  hour: string;
  /** The size of each blob. */
  unread: Record<string, number>;
  facets?: Facets[];
}

export function byHour(files: AuditFile[]): IndexedHour[] {
  const hours = new Map<string, IndexedHour>();
  for (const { hour, name, bytes } of files) {
    const entry = hours.get(hour) ?? { hour, unread: {} };
    entry.unread[name] = bytes;
    hours.set(hour, entry);
  }
  return [...hours.values()];
}

export class AuditIndex {
  private readonly cache = new LRUCache<string, IndexedHour[]>({
    maxSize: 100_000,
    sizeCalculation: (hours) => hours.reduce((sum, { facets = [] }) => sum + facets.length + 1, 1),
  });

  constructor(
    private readonly storage: Storage,
    private readonly files: AuditFiles,
  ) {}

  days(): Promise<string[]> {
    return this.storage.run(async ({ containers }, deadline) => {
      const days: string[] = [];
      for await (const { name } of containers.search.listBlobsFlat(deadline)) days.push(name);
      return days;
    });
  }

  cached(day: string): IndexedHour[] | undefined {
    return this.cache.get(day);
  }

  async load(day: string): Promise<IndexedHour[] | undefined> {
    const hours = await this.storage.run(async ({ containers }, deadline) => {
      const blob = await containers.search.getBlobClient(day).download(0, undefined, deadline).catch(ignoring(404));
      return blob?.readableStreamBody && decompress<IndexedHour[]>(await buffer(blob.readableStreamBody));
    });
    if (hours) this.cache.set(day, hours);
    return hours;
  }

  async build(day: string): Promise<void> {
    const files = await this.files.of(day);
    const hours = byHour(files);
    for (const entry of hours) entry.facets = await this.facetsIn(files.filter(({ hour }) => hour === entry.hour));
    const body = compress(hours);
    await this.storage.run(({ containers }, deadline) =>
      containers.search.getBlockBlobClient(day).upload(body, body.length, deadline),
    );
  }

  async remove(day: string): Promise<void> {
    await this.storage.run(({ containers }, deadline) =>
      containers.search.deleteBlob(day, deadline).catch(ignoring(404)),
    );
  }

  private async facetsIn(files: AuditFile[]): Promise<Facets[] | undefined> {
    const seen = new Set<string>();
    for (const file of files) {
      for (let offset = 0; offset < file.bytes; ) {
        for (const line of await this.files.linesFrom(file, offset, chunkBytes)) {
          const record = recordIn(line);
          if (record) seen.add(JSON.stringify(facetsOf(record)));
          offset += line.length;
        }
        if (seen.size > mostFacetsPerHour) return undefined;
      }
    }
    return [...seen].map((json) => JSON.parse(json));
  }
}
