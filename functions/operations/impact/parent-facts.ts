import type { Azure } from "../../azure/client";
import { Problem } from "../../contract/problem";
import type { TargetFacts } from "../../governance/operation/record";
import type { ResourceId } from "../../governance/resource-id";
import { parentTagsOf } from "../actions/parent-tags";
import { orForbidden } from "./forbidden";

/** A role on a slot or an instance alone is enough to change it. Every rule on tags then applies. */
export async function parentFactsOf(
  azure: Azure,
  target: ResourceId,
): Promise<Pick<TargetFacts, "parentTags" | "tagsUnreadable">> {
  const parentTags = await orForbidden(parentTagsOf(azure, target));
  return parentTags instanceof Problem ? { tagsUnreadable: true } : { parentTags };
}
