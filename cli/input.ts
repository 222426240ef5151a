import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { failure } from "./client/error";

/** `>` in Windows PowerShell writes UTF-16, which starts with this byte. */
export const decoderFor = (start: Uint8Array) =>
  new TextDecoder(start[0] === 0xff ? "utf-16le" : "utf-8", { fatal: true });

/** A text file's contents. `-` is standard input. */
export async function readText(file: string): Promise<string> {
  try {
    const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file));
    return decoderFor(bytes).decode(bytes);
  } catch (error) {
    throw failure("INVALID_ARGUMENTS", `Cannot read ${file}: ${(error as Error).message}`, "");
  }
}
