import type { Tags } from "./operation";

/** Judged by tags alone, its own or its parent's: a name that sounds like production is a guess. */
export function isProduction({ tags, parentTags = {} }: { tags: Tags; parentTags?: Tags }): boolean {
  return [tags, parentTags]
    .flatMap(Object.entries<string>)
    .some(([name, value]) => /^env(ironment)?$/i.test(name) && /^prod(uction)?$/i.test(value.trim()));
}
