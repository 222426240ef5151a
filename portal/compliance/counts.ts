import type { Counts } from "../../functions/contract/compliance";

export const buckets = ["pass", "fail", "not_evaluable", "exempt"] as const;
export const noCounts: Counts = { pass: 0, fail: 0, not_evaluable: 0, exempt: 0 };

export const totalOf = (counts: Counts) => buckets.reduce((total, bucket) => total + counts[bucket], 0);

/** Of every finding, evaluated or not. It rounds down, so 100 means all of them. */
export const percentPassed = (counts: Counts) => Math.floor((100 * counts.pass) / (totalOf(counts) || 1));
