import { changeSetTool } from "../../contract/change-set";
import { type Grant, type Intent, type Permission, permit } from "../decide";
import type { Change, TargetFacts } from "../operation/record";
import { intentOf } from "../operation/still-true";

/** An item answers to its own tool's rules and to the set's, on each of the ways that its target may look. */
export function permissionsOf(
  grant: Grant,
  { tool, effect }: Pick<Intent, "tool" | "effect">,
  change: Change,
  looks: TargetFacts[],
): Permission[] {
  return looks.flatMap((facts) =>
    [tool, changeSetTool].map((name) => permit(grant, intentOf({ tool: name, effect }, change, facts))),
  );
}
