import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { built } from "../../local/stack/paths";

export const megabyte = 2 ** 20;

/** In bytes. */
export interface Reading {
  at: number;
  pid: number;
  rss: number;
  heap: number;
}

/** The local Functions host, printing its memory to the app's log. */
export const gaugedHost = {
  module: built.host,
  execArgv: ["--expose-gc", "--import", new URL("gauge.mjs", import.meta.url).href],
};

export const readingsIn = (log: string): Reading[] =>
  [...log.matchAll(/gauge (\{.*\})/g)].map(([, json = ""]) => JSON.parse(json));

/** By least squares, in MB a minute. */
export function slopeOf(readings: Reading[], part: "rss" | "heap"): number {
  const mean = (of: (reading: Reading) => number) => readings.reduce((sum, one) => sum + of(one), 0) / readings.length;
  const middle = mean(({ at }) => at);
  const bytesPerMs = mean((one) => (one.at - middle) * one[part]) / mean(({ at }) => (at - middle) ** 2);
  return (bytesPerMs * 60_000) / megabyte;
}

/** In MB: what Azurite holds in memory, and what the local Durable engine has written to disk. */
export function sizeOfStandIns(dataDir: string) {
  const azurite = execFileSync("ps", ["-A", "-ww", "-o", "rss=,args="], { encoding: "utf8" })
    .split("\n")
    .find((line) => line.includes(join(dataDir, "store")));
  const journal = readdirSync(join(dataDir, "engine"), { recursive: true, encoding: "utf8" })
    .map((name) => statSync(join(dataDir, "engine", name), { throwIfNoEntry: false })?.size ?? 0)
    .reduce((sum, size) => sum + size, 0);
  return { azurite: Number.parseInt(azurite ?? "", 10) / 1024, journal: journal / megabyte };
}
