import type { Approval, Effect } from "../../contract/operation";
import { strictestTerms } from "../approval-rules";
import type { Permission } from "../decide";
import { changeFrozen, frozenAt } from "../freezes";

export interface Terms {
  effect: Effect;
  /** Absent when no person is asked. */
  approval?: Approval;
  expiresInSeconds?: number;
}

/** The terms for requests that are decided as one. If any needs a person, the strictest rule of any applies to all. */
export function termsOf(permissions: Permission[], now: string): Terms {
  const asks = permissions.filter((permission) => permission.verdict === "ask");
  const strictest = asks.find(({ effect }) => effect === "destructive") ?? asks[0];
  if (!strictest) return { effect: "write" };

  const { expiresInSeconds, ...terms } = strictestTerms(permissions.flatMap(({ rules }) => rules));
  const frozen = frozenAt(terms.freezes, now);
  if (frozen && !terms.mayBreakGlass) throw changeFrozen(frozen);
  return { effect: strictest.effect, approval: { why: strictest.why, ...terms, decisions: [] }, expiresInSeconds };
}
