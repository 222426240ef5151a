// What changed between two discoveries of a group. What either could not read is never reported as a change.

import type { Comparison, Difference, DiscoveredResource, Discovery } from "../contract/discovery";
import type { ReadName } from "../contract/discovery-labels";
import { clip, lastSegment } from "../contract/words";
import { isObject } from "../governance/json";
import { foldCase } from "../governance/resource-id";
import { edgeKey } from "./draft";
import { distinctTexts, type Json, sortedBy } from "./values";

const longestValue = 300;
/** These move without anyone changing the resource. */
const restless = /^(etag|changedTime|lastModified\w*|updatedOn|systemData|extended|instanceView)$/i;

/** Begins the name of the part that holds the rest of Azure's fields. */
const remaining = "details";

interface Item {
  id: string;
  name: string;
  facts: Json;
  /** Reads without which it would have gone unseen. */
  needs?: ReadName[];
}

function shown(value: unknown): string | null {
  if (value === undefined || value === null) return null;
  return clip(typeof value === "string" ? value : JSON.stringify(value), longestValue);
}

function fieldsOf(before: unknown, after: unknown, path: string[] = []): Difference["fields"] {
  const isBranch = (value: unknown) => value === undefined || value === null || typeof value === "object";
  if (JSON.stringify(before ?? null) === JSON.stringify(after ?? null)) return [];
  if (!isBranch(before) || !isBranch(after))
    return [{ path: path.join("."), before: shown(before), after: shown(after) }];
  const [was, is] = [childrenOf(before), childrenOf(after)];
  return distinctTexts([...was.keys(), ...is.keys()])
    .filter((name) => path[0] === "tags" || !restless.test(name))
    .flatMap((name) => fieldsOf(was.get(name), is.get(name), [...path, name]));
}

/** A list's members are matched by name or id, or else by content, since Azure may reorder them. */
function childrenOf(value: unknown): Map<string, unknown> {
  if (!Array.isArray(value)) return new Map(Object.entries(value ?? {}));
  const names = value.map((item) => (isObject(item) ? (item.name ?? item.id) : item));
  const areKeys = names.every((name) => typeof name === "string") && new Set(names).size === names.length;
  const members = areKeys ? value : sortedBy(value, (item) => JSON.stringify(item));
  return new Map(members.map((item, index) => [String(areKeys ? names[index] : index), item]));
}

function differencesOf(subject: Difference["subject"], before: Item[], after: Item[], sure: Sureness): Difference[] {
  const [was, is] = [before, after].map((items) => new Map(items.map((item) => [foldCase(item.id), item])));
  const difference = (change: Difference["change"], { id, name }: Item, fields: Difference["fields"] = []) => [
    { subject, change, name, id, fields },
  ];
  return [
    ...after.flatMap((item) => {
      const earlier = was?.get(foldCase(item.id));
      if (!earlier) return sure.before(item.needs) ? difference("added", item) : [];
      const both = Object.keys(item.facts).filter((part) => part in earlier.facts);
      const fields = both.flatMap((part) =>
        fieldsOf(earlier.facts[part], item.facts[part], part.startsWith(remaining) ? [] : [part]),
      );
      return fields.length > 0 ? difference("changed", item, fields) : [];
    }),
    ...before.flatMap((item) =>
      sure.after(item.needs) && !is?.has(foldCase(item.id)) ? difference("removed", item) : [],
    ),
  ];
}

/** Whether each side is known to have seen everything, so that what it lacks did not exist. */
type Sureness = Record<"before" | "after", (needs?: ReadName[]) => boolean>;

/** A part is compared only when both discoveries have it. Each read adds fields, so the rest must come from the same reads. */
function resourceItem({ id, name, seenIn, exposure, details }: DiscoveredResource): Item {
  const { tags, location, ...rest } = details;
  const facts = {
    tags,
    location,
    ...(exposure.level !== "unknown" && { exposure: exposure.level }),
    ...(seenIn.includes("configuration") && { [`${remaining} ${seenIn}`]: rest }),
  };
  return { id, name, facts, needs: seenIn.includes("resources") ? [] : seenIn };
}

const assignmentItems = ({ roleAssignments }: Discovery): Item[] =>
  (roleAssignments ?? []).map(({ id, scope, principalId, roleId, roleName, details }) => ({
    id: id ?? "",
    name: `${roleName ?? roleId} for ${principalId} on ${lastSegment(scope ?? "") || "the tenant"}`,
    facts: { roleId, principalId, [remaining]: details },
  }));

const linkItems = ({ draft }: Discovery, kind: string): Item[] =>
  draft.edges
    .filter((edge) => edge.kind === kind)
    .map((edge) => ({
      id: edgeKey(edge),
      name: `${lastSegment(edge.from)} → ${lastSegment(edge.to)}: ${edge.label}`,
      facts: { label: edge.label },
    }));

const aspects: [what: string, Difference["subject"], needs: ReadName[], items: (report: Discovery) => Item[]][] = [
  ["resources", "resource", [], ({ resources }) => resources.map(resourceItem)],
  ["role assignments", "role assignment", ["roleAssignments"], assignmentItems],
  [
    "possible flows",
    "link",
    ["roleAssignments", "roleDefinitions", "configuration"],
    (one) => linkItems(one, "possible_flow"),
  ],
  ["private links", "link", ["privateEndpoints", "configuration"], (one) => linkItems(one, "private_link")],
];

export function compareDiscoveries(before: Discovery, after: Discovery): Comparison {
  const notCompared: string[] = [];
  const differences = aspects.flatMap(([what, subject, needs, items]) => {
    const sureOf =
      ({ reads }: Discovery) =>
      (more: ReadName[] = []) =>
        [...needs, ...more, "visibility" as const].every((read) => reads[read] === "whole");
    const sure = { before: sureOf(before), after: sureOf(after) };
    if (!sure.before()) notCompared.push(`The earlier discovery has gaps, so added ${what} are not shown.`);
    if (!sure.after()) notCompared.push(`This discovery has gaps, so removed ${what} are not shown.`);
    const found = differencesOf(subject, items(before), items(after), sure);
    // A link's label gathers several records, and one that was not read would look like a change.
    return subject === "link" && !(sure.before() && sure.after())
      ? found.filter(({ change }) => change !== "changed")
      : found;
  });
  if ([before, after].some(({ reads }) => reads.configuration !== "whole" || reads.privateEndpoints !== "whole"))
    notCompared.push("A resource's configuration is compared only if the same reads had it both times.");
  return { differences, notCompared };
}
