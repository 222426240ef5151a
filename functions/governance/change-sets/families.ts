// Items can bear on each other: a tag that one sets is a fact about a later one, on the same resource or a part of it.
import type { Tags } from "../../contract/operation";
import type { Change, TargetFacts } from "../operation/record";
import { foldCase, parseResourceId, type ResourceId, sameText } from "../resource-id";
import { mergeTags, tagValue } from "../tags";

export const topOf = (target: ResourceId): ResourceId => (target.parent ? topOf(target.parent) : target);

/** The same for a top-level resource and all its parts. The items of one family run one after another. */
export const familyOf = ({ resourceId }: Change) => foldCase(topOf(parseResourceId(resourceId)).id);

export function tagsAfter(tags: Tags, change: Change): Tags {
  const removed = Object.fromEntries((change.undo?.removed ?? []).map((name) => [name, ""]));
  const kept = Object.entries(tags).filter(([name]) => tagValue(removed, name) === undefined);
  return mergeTags(Object.fromEntries(kept), change.tags ?? {});
}

/** How a change's target will look once these earlier ones are made. */
export function factsAfter(earlier: Change[], change: Change, facts: TargetFacts): TargetFacts {
  const after = (tags: Tags, id: string) =>
    earlier.filter(({ resourceId }) => sameText(resourceId, id)).reduce(tagsAfter, tags);
  return {
    ...facts,
    tags: after(facts.tags, change.resourceId),
    parentTags: facts.parentTags && after(facts.parentTags, familyOf(change)),
  };
}
