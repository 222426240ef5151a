import type { AuditRecord } from "../../functions/contract/audit";
import type { Api } from "./api";

/** Counts, from the audit log, what it should hold one of for each call, each change and each refusal for rate. */
export async function countRecords(auditor: Api) {
  const counts = { byCall: new Map<string | undefined, number>(), mutations: 0, rateLimited: 0 };
  let cursor = "";
  do {
    const page = await auditor("GET", `/v1/audit?${new URLSearchParams({ limit: "1000", cursor })}`);
    for (const { kind, callId, code, data } of page.data as AuditRecord[]) {
      if (kind === "call") counts.byCall.set(callId, (counts.byCall.get(callId) ?? 0) + 1);
      if (kind === "mutation") counts.mutations++;
      if (kind === "aggregate" && code === "RATE_LIMITED") counts.rateLimited += (data as { count: number }).count;
    }
    cursor = page.cursor;
  } while (cursor);
  return counts;
}
