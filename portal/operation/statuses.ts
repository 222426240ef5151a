import {
  Ban,
  ChartPie,
  CircleCheck,
  CircleHelp,
  CircleX,
  FileDiff,
  Flame,
  Hourglass,
  Play,
  Signature,
  Siren,
  Snowflake,
  SquareTerminal,
  TimerOff,
  Undo2,
  Zap,
} from "lucide-react";
import type { OperationState, OperationSummary, Party } from "../../functions/contract/operation";
import type { Status } from "../ui/badge";

export const states: Record<OperationState, Status> = {
  pending_approval: { label: "Waiting for approval", Icon: Hourglass, tone: "tone-warn" },
  approved: { label: "Approved", Icon: Signature, tone: "tone-accent" },
  running: { label: "Running", Icon: Play, tone: "tone-accent" },
  succeeded: { label: "Succeeded", Icon: CircleCheck, tone: "tone-good" },
  failed: { label: "Failed", Icon: CircleX, tone: "tone-bad" },
  rejected: { label: "Rejected", Icon: Ban, tone: "tone-bad" },
  expired: { label: "Expired", Icon: TimerOff, tone: "tone-neutral" },
  cancelled: { label: "Cancelled", Icon: Undo2, tone: "tone-neutral" },
  stale: { label: "Stale", Icon: FileDiff, tone: "tone-warn" },
  outcome_unknown: { label: "Outcome unknown", Icon: CircleHelp, tone: "tone-warn" },
};

export const destructive: Status = { label: "Destructive", Icon: Zap, tone: "tone-neutral" };
export const production: Status = { label: "Production", Icon: Flame, tone: "tone-bad" };
export const brokenGlass: Status = { label: "Break-glass", Icon: Siren, tone: "tone-bad" };
export const frozenNow: Status = { label: "Frozen", Icon: Snowflake, tone: "tone-accent" };
const awaitingRerun: Status = { label: "Waiting for the re-run", Icon: SquareTerminal, tone: "tone-accent" };

const partly: Status = { label: "Partly applied", Icon: ChartPie, tone: "tone-warn" };

export function statusOf({ state, waitingForRerun, partlyApplied }: OperationSummary): Status {
  if (waitingForRerun) return awaitingRerun;
  return partlyApplied && state === "cancelled" ? partly : states[state];
}

/** A person who asks for a change stands in the agent's place, as its owner. */
export const isPerson = (agent: Party) => agent.id.startsWith("person:");
