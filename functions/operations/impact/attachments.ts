import { type ResourceId, resourceIdSchema } from "../../governance/resource-id";
import { overlaps } from "../../governance/scopes";

export interface Attachment {
  id: string;
  type: string;
  /** It is marked, as a machine's disks and interfaces can be, for deletion with its owner. */
  goesWithIt: boolean;
}

const maxDepth = 12;

const saysDelete = (value: unknown) =>
  typeof value === "object" && value !== null && "deleteOption" in value && /^delete$/i.test(`${value.deleteOption}`);

/** The other resources that a resource's properties name. */
export function attachmentsIn(
  owner: Pick<ResourceId, "id">,
  value: unknown,
  goesWithIt = false,
  depth = 0,
): Attachment[] {
  if (typeof value === "string") {
    const named = /^\/subscriptions\//i.test(value) ? resourceIdSchema.safeParse(value).data : undefined;
    return named && !overlaps([owner.id], named.id) ? [{ id: named.id, type: named.type, goesWithIt }] : [];
  }
  if (typeof value !== "object" || value === null || depth > maxDepth) return [];
  const isMarked = saysDelete(value) || (depth > 0 && "properties" in value && saysDelete(value.properties));
  // The mark is for the thing itself, and not for what that in turn refers to, such as a disk's encryption set.
  const inherits = (key: string) => (isMarked || goesWithIt) && (key === "id" || key === "managedDisk");
  return Object.entries(value).flatMap(([key, inner]) => attachmentsIn(owner, inner, inherits(key), depth + 1));
}
