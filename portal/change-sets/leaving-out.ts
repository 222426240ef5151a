import { useState } from "react";
import type { OperationView } from "../../functions/contract/operation";
import { counted } from "../compliance/counts";

export type LeavingOut = ReturnType<typeof useLeavingOut>;

/** The items that this approver does not accept, until they decide. */
export function useLeavingOut({ set, viewer, state }: OperationView) {
  const [chosen, setChosen] = useState<ReadonlySet<number>>(new Set());
  const isOpen = state === "pending_approval" && Boolean(viewer?.mayDecide || viewer?.mayBreakGlass);
  const kept = Math.max(0, (set?.counts.waiting ?? 0) - (isOpen ? chosen.size : 0));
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
