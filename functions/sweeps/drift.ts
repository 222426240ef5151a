// Compares with the last verdict that was seen, so a sweep that could not see something neither hides nor invents a change.
import { compareSweeps, distinctFindings, findingKey } from "../compliance";
import type { Coverage, Finding } from "../contract/compliance";
import type { SweptFinding } from "../contract/sweep";
import { sameText } from "../governance/resource-id";
import type { Plan } from "./layout";

export interface Drift {
  /** What was judged now, and as not evaluable whatever was known before and could not be seen. */
  current: SweptFinding[];
  /** What is gone, and what belongs to a control that no longer runs. */
  past: SweptFinding[];
}

export const clearsFailures = ({ current, past }: Drift) =>
  current.some(({ change }) => change?.kind === "fixed") || past.some(({ change }) => change?.kind === "gone");

/** It passes only because none of the tags that it lacked is required any more. */
const isExcused = ({ control, evidence }: Finding, { requiredTags }: Plan["parameters"]) =>
  control === "required_tags" &&
  !evidence.some(({ property }) => requiredTags.some((tag) => sameText(property, `tags.${tag}`)));

export function driftOf(
  earlier: { findings: SweptFinding[]; at: string },
  findings: Finding[],
  coverage: Coverage,
  { controls, horizon, parameters }: Pick<Plan, "controls" | "horizon" | "parameters">,
): Drift {
  const baseline = earlier.findings.map((finding): SweptFinding => {
    const { lastKnown } = finding;
    if (!lastKnown) return finding;
    if (lastKnown.at < horizon) return { ...finding, lastKnown: undefined };
    const { at, ...verdict } = lastKnown;
    return { ...finding, ...verdict, hint: undefined };
  });
  const before = distinctFindings(baseline);
  const current = distinctFindings<SweptFinding>(findings);
  const past: SweptFinding[] = [];

  for (const { finding, ...change } of compareSweeps(before, { findings: current, coverage, controls })) {
    const key = findingKey(finding);
    const was = before.get(key);
    if (was && change.kind === "fixed" && isExcused(was, parameters)) continue;
    const changed: SweptFinding = { ...finding, change, lastKnown: undefined };
    if (was && change.kind === "no_longer_evaluable") {
      const { status, source, reason, evidence } = was;
      changed.lastKnown = was.lastKnown ?? { status, source, reason, evidence, at: earlier.at };
      // It is news only in the sweep that lost sight of it.
      if (was.lastKnown) changed.change = undefined;
    }
    if (change.kind !== "gone" && controls.includes(finding.control)) current.set(key, changed);
    else past.push(changed);
  }
  return { current: [...current.values()], past };
}
