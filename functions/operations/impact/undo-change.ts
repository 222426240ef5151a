import type { TagsPatchResource } from "@azure/arm-resources";
import { mergeTagsRequest } from "../../azure/tags";
import type { ChangeResult, Tags } from "../../contract/operation";
import type { Change } from "../../governance/operation/record";
import { parseResourceId } from "../../governance/resource-id";
import { mergeTags, tagValue } from "../../governance/tags";

/** What makes a tag change the undoing of an earlier one. The values that it restores are the change's `tags`. */
export interface TagUndo {
  /** The tags that the earlier change added. */
  removed: string[];
  /** What the target's tags must still be. Every one of them, if the request replaces the whole set. */
  expected: Tags;
}

export type TagChange = Change & { undo?: TagUndo };

const only = (tags: Tags, keep: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(tags).filter(([name]) => keep(name)));

/** Azure has no one request that both sets and removes tags, short of replacing them all. */
export const replacesAll = ({ tags = {}, undo }: TagChange) => Object.keys(tags).length > 0 && !!undo?.removed.length;

/**
 * The one request that takes a tag change back, or undefined if it is no tag change or changed nothing.
 * `current` is the target's tags as last seen, which matters only when the whole set must be replaced.
 */
export function undoOf(change: TagChange, result: ChangeResult, current?: Tags): TagChange | undefined {
  const { before } = result;
  if (change.action !== "tag" || !before) return undefined;
  const written = only(change.tags ?? {}, (name) => tagValue(before, name) !== change.tags?.[name]);
  const added = only(written, (name) => tagValue(before, name) === undefined);
  const restored = only(before, (name) => tagValue(written, name) !== undefined);
  if (change.undo || Object.keys(written).length === 0) return undefined;

  const undoing = (operation: TagsPatchResource["operation"], tags: Tags, expected: Tags): TagChange => ({
    action: "tag",
    resourceId: change.resourceId,
    tags: restored,
    undo: { removed: Object.keys(added), expected },
    request: {
      ...mergeTagsRequest(parseResourceId(change.resourceId), {}),
      body: JSON.stringify({ operation, properties: { tags } } satisfies TagsPatchResource),
    },
  });
  if (Object.keys(added).length === 0) return undoing("Merge", restored, written);
  if (Object.keys(restored).length === 0) return undoing("Delete", added, written);

  const expected = mergeTags(current ?? result.after ?? before, written);
  const kept = only(expected, (name) => tagValue(added, name) === undefined);
  return undoing("Replace", mergeTags(kept, restored), expected);
}
