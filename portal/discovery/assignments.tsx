import type { Discovery } from "../../functions/contract/discovery";
import { type Treatment, treatmentLabels } from "../../functions/contract/discovery-labels";
import { counted, lastSegment, numeral } from "../../functions/contract/words";
import { Disclosure } from "../ui/disclosure";
import { Part } from "../ui/part";
import { Text } from "../ui/text";
import { isWhole } from "./marks";
import { Table } from "./table";

export function Assignments({ report }: { report: Discovery }) {
  const assignments = report.roleAssignments ?? [];
  if (assignments.length === 0) {
    return (
      <Part title="Role assignments">
        <p className="text-sm text-muted">
          {isWhole(report, "roleAssignments") ? "None found." : "Unknown: they could not be read."}
        </p>
      </Part>
    );
  }
  const counts = Object.entries(report.draft.assignments ?? {}).filter(([, count]) => count > 0);
  const below = (scope: string) => (scope.length > report.group.id.length ? lastSegment(scope) : "This group");
  return (
    <Part title="Role assignments">
      <ul className="mb-1 grid gap-1 text-sm">
        {counts.map(([treatment, count]) => (
          <li key={treatment} className="flex gap-3">
            <span className="min-w-7 shrink-0 text-right font-semibold tabular-nums">{numeral(count)}</span>
            {treatmentLabels[treatment as Treatment]}
          </li>
        ))}
      </ul>
      <Disclosure label={`Show ${counted(assignments.length, "assignment")}`}>
        <Table
          caption="All role assignments"
          heads={["Role", "Principal", "Scope", "In the draft"]}
          rows={assignments.map(({ id, roleName, roleId, principalType, principalId, scope, inherited, treatment }) => [
            `${id}`,
            <Text key="role">{roleName ?? `${roleId} (unresolved)`}</Text>,
            <Text key="principal">{`${principalType ?? "Principal"} ${principalId}`}</Text>,
            <Text key="scope">{inherited ? `Inherited from ${scope}` : below(scope ?? "")}</Text>,
            treatmentLabels[treatment],
          ])}
        />
      </Disclosure>
    </Part>
  );
}
