import { changeSetTool } from "../../contract/change-set";
import { type ApprovalTerms, strictestTerms } from "../approval-rules";
import { type Grant, type Intent, type Permission, permit } from "../decide";
import { decidingRoles } from "../operation/quorum";
import type { Change, TargetFacts } from "../operation/record";
import { intentOf } from "../operation/still-true";
import { type Terms, termsOf } from "../operation/terms";

/** For each way that an item's target may look, its permissions under its own tool's rules and under the set's. */
export function permissionsOf(
  grant: Grant,
  { tool, effect }: Pick<Intent, "tool" | "effect">,
  change: Change,
  looks: TargetFacts[],
): Permission[][] {
  return looks.map((facts) =>
    [tool, changeSetTool].map((name) => permit(grant, intentOf({ tool: name, effect }, change, facts))),
  );
}

/**
 * Terms that meet those of every request alone. The strictest of all their rules is not enough: a rule can also give
 * more time, or the say to a team, and one item must not lend that to another.
 */
export function termsOfSet(requests: Permission[][], now: string): Terms {
  const pooled = termsOf(requests.flat(), now);
  const { approval, expiresInSeconds = Infinity } = pooled;
  if (!approval) return pooled;

  const alone = requests
    .filter((permissions) => permissions.some(({ verdict }) => verdict === "ask"))
    .map((permissions) => strictestTerms(permissions.flatMap(({ rules }) => rules)));
  const teams = approval.roles ?? [];
  return {
    ...pooled,
    approval: { ...approval, roles: teams.length > 0 ? mostOfEach([...teams, ...alone.flatMap(quorumsOf)]) : [] },
    expiresInSeconds: Math.min(expiresInSeconds, ...alone.map((terms) => terms.expiresInSeconds)),
  };
}

/** Where one role alone has the say, the whole quorum must come from it. */
function quorumsOf(terms: ApprovalTerms): ApprovalTerms["roles"] {
  return terms.roles.length > 1
    ? terms.roles
    : decidingRoles(terms).map((role) => ({ role, required: terms.required }));
}

function mostOfEach(quorums: ApprovalTerms["roles"]): ApprovalTerms["roles"] {
  const most = new Map<string, number>();
  for (const { role, required } of quorums) most.set(role, Math.max(required, most.get(role) ?? 0));
  return [...most].map(([role, required]) => ({ role, required }));
}
