import { useState } from "react";
import type { OperationView } from "../../functions/contract/operation";
import { counted } from "../../functions/contract/words";

export type LeavingOut = ReturnType<typeof useLeavingOut>;

/** The items that this approver does not accept, until they decide. */
export function useLeavingOut({ set, viewer, state, approval }: OperationView) {
  const [chosen, setChosen] = useState<ReadonlySet<number>>(new Set());
  const isOpen = state === "pending_approval" && Boolean(viewer?.mayDecide || viewer?.mayBreakGlass);
  // Another approver may have left out the same item meanwhile, and then it no longer counts as waiting.
  const decided = new Set(approval?.decisions.flatMap(({ leftOut = [] }) => leftOut));
  const undecided = isOpen ? [...chosen].filter((index) => !decided.has(index)) : [];
  const kept = Math.max(0, (set?.counts.waiting ?? 0) - undecided.length);
  const rest = set && kept < set.total ? `, leave out ${set.total - kept}` : "";
  return {
    isOpen,
    chosen,
    choose: (indexes: number[], isLeftOut: boolean) =>
      setChosen((before) => {
        const others = [...before].filter((index) => !indexes.includes(index));
        return new Set(isLeftOut ? [...others, ...indexes] : others);
      }),
    /** For the decision's form. */
    decision: set && {
      label: `Approve ${counted(kept, "change")}${rest}`,
      extra: { leftOut: chosen.size > 0 ? [...chosen].sort((left, right) => left - right) : undefined },
    },
  };
}
