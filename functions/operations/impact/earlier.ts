import type { AuditRecord } from "../../contract/audit";
import type { Happening } from "../../contract/impact";
import { clip } from "../../contract/words";
import { secondsAfter } from "../../governance/operation/record";
import type { Call } from "../call";
import type { Findings } from "./findings";

const lookBackSeconds = 15 * 60;
const maxCalls = 6;
const waiting = ["get_operation", "read_operation"];
const subject = "The agent's earlier calls";

/** The agent's latest calls, refusals included, newest first. A search that was cut short is noted. */
export async function earlierCalls(call: Call, agentId: string, findings: Findings): Promise<Happening[] | undefined> {
  const { calls, cutAt } = (await findings.read(subject, search(call, agentId))) ?? {};
  if (!calls || !cutAt || calls.length === maxCalls) return calls;
  findings.note(subject, `The audit log is busy, so it was searched only back to ${cutAt}.`);
  return calls.length > 0 ? calls : undefined;
}

async function search({ services, id: callId }: Call, agentId: string) {
  const since = secondsAfter(new Date().toISOString(), -lookBackSeconds);
  const matches = ({ actor, kind, action, ...record }: AuditRecord) =>
    actor.kind === "agent" &&
    actor.id === agentId &&
    (kind === "call" || kind === "ending") &&
    record.callId !== callId &&
    !waiting.includes(action);
  // A call can have several records.
  const { records, next, pausedAt } = await services.auditReader.search({ matches, limit: 3 * maxCalls, since });

  const calls = new Map<string, Happening>();
  for (const { time: at, action, outcome, code, target, operationId, ...record } of records) {
    const key = operationId ?? record.callId ?? record.hash;
    if (calls.has(key)) continue;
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
  const reached = next && (pausedAt ?? records.at(-1)?.time);
  return { calls: [...calls.values()].slice(0, maxCalls), cutAt: reached && reached > since ? reached : undefined };
}
