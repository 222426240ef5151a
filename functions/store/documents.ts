// How a JSON document is kept in a table row or a blob, always with its format version.
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import type { ContainerClient } from "@azure/storage-blob";
import { Problem } from "../contract/problem";
import { type Deadline, ignoring } from "./storage";

const format = 1;
const columnBytes = 48_000;

export interface Versioned<Document> {
  document: Document;
  etag: string;
}

const encode = (document: unknown) => JSON.stringify({ format, document });

function decode<Document>(json: string): Document {
  const stored: { format: number; document: Document } = JSON.parse(json);
  if (stored.format === format) return stored.document;
  throw new Problem(
    "STORE_UNAVAILABLE",
    `The store holds a record in format ${stored.format}, and this build reads format ${format}.`,
    "Deploy the build that wrote it, or a later one.",
  );
}

export const compress = (document: unknown, level?: number) => gzipSync(encode(document), { level });
export const decompress = <Document>(bytes: Buffer) => decode<Document>(gunzipSync(bytes).toString());

/**
 * A row holds 1 MiB and a column 64 KiB, so the document is compressed and spread over several. As bytes it is also safe
 * from Azurite, which garbles a non-ASCII character that straddles two packets of a request.
 */
export function toColumns(document: unknown): Record<string, Uint8Array> {
  const bytes = compress(document);
  const columns: Record<string, Uint8Array> = {};
  for (let index = 0; index * columnBytes < bytes.length; index++) {
    columns[`gzip${index}`] = bytes.subarray(index * columnBytes, (index + 1) * columnBytes);
  }
  return columns;
}

export function fromColumns<Document>(row: Record<string, unknown>): Document {
  const parts: Uint8Array[] = [];
  for (let part = row.gzip0; part instanceof Uint8Array; part = row[`gzip${parts.length}`]) parts.push(part);
  return decompress(Buffer.concat(parts));
}

/** Node's `buffer` consumer goes through a Blob, which copies everything once more. */
export const bytesOf = async (body: NodeJS.ReadableStream) => Buffer.concat(await Readable.from(body).toArray());

/** Returns `held` itself, without downloading, if the blob has not changed since that was read. */
export async function readBlob<Document>(
  container: ContainerClient,
  name: string,
  deadline: Deadline,
  held?: Versioned<Document>,
): Promise<Versioned<Document> | undefined> {
  const blob = await container
    .getBlobClient(name)
    .download(0, undefined, { ...deadline, conditions: { ifNoneMatch: held?.etag } })
    .catch((error) => (error.statusCode === 304 ? "unchanged" : ignoring(404)(error)));
  if (blob === "unchanged") return held;
  if (!blob?.readableStreamBody || !blob.etag) return undefined;
  return { document: decode(await text(blob.readableStreamBody)), etag: blob.etag };
}

/** False when the condition did not hold. */
export async function writeBlob(
  container: ContainerClient,
  name: string,
  document: unknown,
  options: Deadline & { conditions?: { ifMatch?: string; ifNoneMatch?: "*" } },
): Promise<boolean> {
  const body = Buffer.from(encode(document));
  const written = await container
    .getBlockBlobClient(name)
    .upload(body, body.length, { ...options, blobHTTPHeaders: { blobContentType: "application/json" } })
    .catch(options.conditions ? ignoring(409, 412) : ignoring());
  return written !== undefined;
}
