import type { z } from "zod";
import { invalidArguments } from "../contract/invalid-arguments";

/** Longer input is checked up to its first value of a wrong type. A megabyte of such faults would take hundreds to list. */
const longestCheckedWhole = 32 * 1024;

/** The input as the schema makes it, or INVALID_ARGUMENTS naming each fault. */
export function parseArguments<Schema extends z.ZodObject>(schema: Schema, input: unknown): z.output<Schema> {
  const options = { error: plainMessage, abortEarly: JSON.stringify(input ?? null).length > longestCheckedWhole };
  const parsed = schema.safeParse(withoutNulls(schema, input), options);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) => ({
    path: issue.path.map(String),
    message: issue.message,
    unknown: issue.code === "unrecognized_keys" ? issue.keys : undefined,
  }));
  throw invalidArguments(
    faults,
    `Correct it and call again. The arguments are: ${Object.keys(schema.shape).join(", ") || "none"}.`,
  );
}

/** Some model providers send null for every argument that the model left out. */
function withoutNulls(schema: z.ZodObject, input: unknown): unknown {
  if (typeof input !== "object" || input === null || Array.isArray(input)) return input;
  return Object.fromEntries(
    Object.entries(input).filter(([name, value]) => value !== null || !Object.hasOwn(schema.shape, name)),
  );
}

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") return `unknown: ${issue.keys.join(", ")}`;
  if (issue.code === "too_small" && issue.origin === "number" && issue.inclusive)
    return `must be at least ${issue.minimum}`;
  if (issue.code === "too_big" && issue.origin === "number" && issue.inclusive)
    return `must be at most ${issue.maximum}`;
  if (issue.code === "invalid_format" && issue.format === "guid")
    return "must be a GUID, such as 00000000-0000-0000-0000-000000000000";
  return issue.input === undefined ? "is required" : undefined;
}
