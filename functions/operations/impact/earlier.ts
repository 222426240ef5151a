import type { AuditRecord } from "../../contract/audit";
import type { Happening } from "../../contract/impact";
import { secondsAfter } from "../../governance/operation/record";
import type { Call } from "../call";
import { clip } from "./findings";

const lookBackSeconds = 15 * 60;
const maxCalls = 6;
const waiting = ["get_operation", "read_operation"];

/** The agent's latest calls, refusals included, newest first. */
export async function earlierCalls({ services, id: callId }: Call, agentId: string): Promise<Happening[]> {
  const since = secondsAfter(new Date().toISOString(), -lookBackSeconds);
  const isItsOwn = ({ actor, kind, action, ...record }: AuditRecord) =>
    actor.kind === "agent" &&
    actor.id === agentId &&
    (kind === "call" || kind === "ending") &&
    record.callId !== callId &&
    !waiting.includes(action);
  // Older records fill the limit, which ends the search. A call can have two records.
  const matches = (record: AuditRecord) => record.time < since || isItsOwn(record);
  const { records } = await services.auditReader.search({ matches, limit: 3 * maxCalls, since });

  const calls = new Map<string, Happening>();
  for (const { time: at, action, outcome, code, target, operationId, ...record } of records) {
    const key = operationId ?? record.callId ?? record.hash;
    if (at < since || calls.has(key)) continue;
    const wasStored = outcome !== "refused" && outcome !== "error";
    calls.set(key, {
      at,
      action,
      // Being allowed to ask is not being approved.
      outcome: code ? `${outcome}: ${code}` : operationId && outcome === "allowed" ? "asked" : outcome,
      target: target && clip(target, 2048),
      operationId: wasStored ? operationId : undefined,
    });
  }
  return [...calls.values()].slice(0, maxCalls);
}
