import type { ApprovalRule } from "../../functions/contract/administration";
import { defaultExpirySeconds, describeSeconds, describeTerms } from "../../functions/contract/approval-terms";
import type { Freeze } from "../../functions/contract/freeze";
import { Lines, None, Term, WithActions } from "../administration/block";
import { EditLink, editPath } from "../administration/entry-page";
import { tagLines } from "../administration/form/values";
import * as kinds from "../administration/kinds";

function describeMatch({ match: { effects, tools, scopes = [], types, tags } }: ApprovalRule): string[] {
  const which =
    effects?.length === 1
      ? { write: "Writes", destructive: "Destructive requests" }[effects[0] ?? "write"]
      : "Any change";
  return [
    tools ? `${which} by ${tools.join(" or ")}` : which,
    ...scopes.map((scope) => `In ${scope}`),
    ...(types ? [`Of type ${types.join(" or ")}`] : []),
    ...tagLines(tags).map((tag) => `Tagged ${tag}`),
  ];
}

const termsOf = ({
  approvals,
  approverRole,
  breakGlass,
  expiresInSeconds = defaultExpirySeconds,
  ...rest
}: ApprovalRule) =>
  describeTerms({
    ...rest,
    required: approvals,
    roles: approverRole ? [{ role: approverRole, required: approvals }] : [],
    mayBreakGlass: breakGlass,
    expiresInSeconds,
  });

function describeFreeze(freeze: Freeze): string {
  const when =
    "cron" in freeze
      ? `For ${describeSeconds(freeze.minutes * 60)} from “${freeze.cron}”, ${freeze.timeZone}`
      : `From ${freeze.from} to ${freeze.to}`;
  return freeze.reason ? `${freeze.reason}: ${when}` : when;
}

export function RuleList({ rules, isAdmin }: { rules: ApprovalRule[]; isAdmin?: boolean }) {
  if (rules.length === 0)
    return <None>With no rule, a request that needs a person takes one approval, from any approver.</None>;
  return (
    <ul aria-label="Approval rules" className="card divide-y">
      {rules.map((rule) => (
        <li key={rule.id} className="p-4 sm:p-5">
          <WithActions actions={isAdmin && <EditLink href={editPath(kinds.rules, rule.id)} what={rule.id} />}>
            <p className="font-semibold">{rule.id}</p>
          </WithActions>
          <dl className="mt-2 grid grid-cols-1 gap-x-6 gap-y-3.5 text-sm md:grid-cols-2">
            <Term name="Matches">
              <Lines values={describeMatch(rule)} />
            </Term>
            <Term name="When a person is asked">
              <Lines values={termsOf(rule)} />
            </Term>
            {rule.freezes.length > 0 && (
              <Term name="Freezes">
                <Lines values={rule.freezes.map(describeFreeze)} />
              </Term>
            )}
          </dl>
        </li>
      ))}
    </ul>
  );
}
