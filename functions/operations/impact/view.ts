import type { OperationView } from "../../contract/operation";
import type { Caller } from "../../governance/callers";
import type { Operation } from "../../governance/operation/record";
import { requestingRoles } from "../../governance/requesters";
import { mayUndoSet } from "../change-sets/set-view";
import { type TagChange, undoOfOperation } from "./undo-change";

/** The preview names things that may lie outside an agent's scopes, so only people are shown it. */
export function impactViewOf(
  caller: Caller,
  operation: Operation,
): Pick<OperationView, "impact" | "undoes" | "mayUndo"> {
  const [step] = operation.steps;
  const mayAsk =
    caller.kind === "agent" ||
    (caller.kind === "person" && requestingRoles.some((role) => caller.person.roles.includes(role)));
  return {
    impact: caller.kind === "person" ? step?.impact : undefined,
    undoes: (step as TagChange | undefined)?.undo?.of ?? operation.set?.undoes,
    mayUndo: (mayAsk && (undoOfOperation(operation) !== undefined || mayUndoSet(operation))) || undefined,
  };
}
