import { raiseAlert } from "../../alerts";
import { fileReceipt } from "../../audit/receipts";
import type { AuditEvent } from "../../contract/audit";
import type { EndState } from "../../contract/operation";
import type { Operation } from "../../governance/operation/record";
import type { Services } from "../../services";
import { outcomesOf } from "../change-sets/outcomes";
import { summaryOf } from "../view";

/** A record that stands alone: who asked, what exactly, and who decided. */
export function auditEventOf(
  operation: Operation,
  what: Pick<AuditEvent, "kind" | "outcome">,
  data: object,
): AuditEvent {
  const { id, agent, tool, connection, effect, requestHash, approval, error } = operation;
  return {
    ...what,
    actor:
      "personId" in operation.credential
        ? { kind: "person", ...agent.owner }
        : { kind: "agent", id: agent.id, name: agent.name },
    action: tool,
    callId: operation.origin?.requestId,
    operationId: id,
    connection,
    effect,
    target: operation.steps[0]?.resourceId ?? operation.read?.target,
    code: error?.code,
    detail: error?.detail,
    data: { requestHash, partOf: operation.partOf, decisions: approval?.decisions, ...data },
  };
}

async function recordEnding(services: Services, operation: Operation, outcome: EndState): Promise<void> {
  const results = operation.steps.flatMap(({ progress }) => (progress.phase === "done" ? [progress.result] : []));
  const endedBy = operation.timeline.at(-1)?.by;
  const items = await outcomesOf(services, operation);
  await services.audit.append(auditEventOf(operation, { kind: "ending", outcome }, { endedBy, results, items }));
  if (outcome === "outcome_unknown") raiseAlert("outcomeUnknown", operation.id);
}

/** Files an ended operation. It stays listed as open until the last step, so a crash here is made good. */
export async function settle(services: Services, operation: Operation, outcome: EndState): Promise<void> {
  const { index } = services;
  // An item is listed nowhere, and its set's receipt covers it.
  if (operation.partOf) return recordEnding(services, operation, outcome);
  const summary = summaryOf(operation);
  if (!(await index.isInHistory(summary))) {
    await recordEnding(services, operation, outcome);
    await index.addToHistory(summary);
  }
  await fileReceipt(services, operation, outcome);
  await index.removeOpen(operation);
}
