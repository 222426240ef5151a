import type { Approval, Effect } from "../../contract/operation";
import { type ApprovalTerms, strictestTerms } from "../approval-rules";
import type { Permission } from "../decide";
import { changeFrozen, frozenAt } from "../freezes";
import { foldCase } from "../resource-id";
import { defaultRole } from "./quorum";

export interface Terms {
  effect: Effect;
  /** Absent when no person is asked. */
  approval?: Approval;
  expiresInSeconds?: number;
}

/** Who must approve one change. A team that has only a part of the target joins the ordinary approvers. */
function rolesFor(permissions: Permission[]): ApprovalTerms["roles"] {
  const rules = permissions.flatMap((permission) => permission.rules);
  const { required, roles } = strictestTerms(rules);
  if (permissions.every(({ verdict }) => verdict === "allow")) return roles;
  const ordinary = { role: defaultRole, required: strictestTerms(rules.filter((rule) => !rule.approverRole)).required };
  const all = permissions.some(({ belongsToTeam }) => belongsToTeam) ? roles : [...roles, ordinary];
  return all.length === 1 ? all.map(({ role }) => ({ role, required })) : all;
}

/** The strictest of each term, with the approvers that each change would need if it came alone. */
export function approvalTermsOf(permissions: Permission[]): ApprovalTerms {
  const terms = strictestTerms(permissions.flatMap(({ rules }) => rules));
  if (terms.roles.length === 0) return terms;

  const byChange = new Map<Permission["change"], Permission[]>();
  for (const one of permissions) byChange.set(one.change, [...(byChange.get(one.change) ?? []), one]);
  const leastFirst = [...byChange.values()].flatMap(rolesFor).sort((left, right) => left.required - right.required);
  return { ...terms, roles: [...new Map(leastFirst.map((one) => [foldCase(one.role), one])).values()] };
}

/** The terms for requests that are decided as one. If any needs a person, the strictest rule of any applies to all. */
export function termsOf(permissions: Permission[], now: string): Terms {
  const asks = permissions.filter((permission) => permission.verdict === "ask");
  const strictest = asks.find(({ effect }) => effect === "destructive") ?? asks[0];
  if (!strictest) return { effect: "write" };

  const { expiresInSeconds, ...terms } = approvalTermsOf(permissions);
  const frozen = frozenAt(terms.freezes, now);
  if (frozen && !terms.mayBreakGlass) throw changeFrozen(frozen);
  return { effect: strictest.effect, approval: { why: strictest.why, ...terms, decisions: [] }, expiresInSeconds };
}
