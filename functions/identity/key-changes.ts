// What can become of a key once it has been issued.
import { Problem } from "../contract/problem";
import type { StoredKey } from "../store/keys";
import { lapseOf } from "./agent-keys";

export const revoked = (key: StoredKey): StoredKey => ({
  ...key,
  revokedAt: key.revokedAt ?? new Date().toISOString(),
});

/** It goes on working for the overlap, but never longer than it would have. */
export function replaced(key: StoredKey, replacedBy: string, overlapSeconds: number): StoredKey {
  // A write whose answer was lost is tried again, and finds itself.
  if (key.replacedBy === replacedBy) return key;
  const obstacle = lapseOf(key) ?? (key.replacedBy && `has been replaced by ${key.replacedBy}`);
  if (obstacle) throw new Problem("KEY_NOT_ACTIVE", `Key ${key.id} ${obstacle}.`, "Issue a new key instead.");
  const end = Math.min(Date.parse(key.expiresAt), Date.now() + overlapSeconds * 1000);
  return { ...key, replacedBy, expiresAt: new Date(end).toISOString() };
}

export const workedAt = (at: string, { createdAt, expiresAt, revokedAt = expiresAt }: StoredKey) =>
  createdAt <= at && at < expiresAt && at < revokedAt;
