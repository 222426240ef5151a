// What approval rules need to know of a raw request's target, which may not exist yet, or may not be readable.
import type { Azure } from "../../azure/client";
import { incarnationOf } from "../../azure/incarnation";
import { type Resource, readResource, resourceSchema } from "../../azure/resource";
import type { ExactRequest } from "../../contract/operation";
import { Problem } from "../../contract/problem";
import type { Member } from "../../governance/approval-rules";
import type { TargetFacts } from "../../governance/operation/record";
import type { Circumstances, Judged } from "../../governance/requests";
import { foldCase, parseResourceId, type ResourceId, sameText, subscriptionScope } from "../../governance/resource-id";
import { coveredBy } from "../../governance/scopes";
import { parentTagsOf } from "../actions/parent-tags";
import { orProblem } from "../execution/work";
import { attachmentsIn } from "../impact/attachments";
import { contentsOf, mayOwnOthers, ownersIn, partsOf } from "../impact/contents";
import { deedOf } from "../impact/deed";

const maxReferencesRead = 20;
/** More than one machine can have. */
const maxAttachmentsRead = 100;
const attachableTypes = [
  "microsoft.compute/disks",
  "microsoft.network/networkinterfaces",
  "microsoft.network/publicipaddresses",
];
const anything: Member = { type: undefined, tags: undefined };

export type Survey = TargetFacts & { isMissing?: boolean };
type Sighting = Omit<Survey, "contents"> & { resource?: Resource; contents?: Awaited<ReturnType<typeof contentsOf>> };

/** Null for what is not there. A fault that may pass is thrown, since it must not decide what a request is. */
export async function lookAt<Seen>(reading: Promise<Seen>): Promise<Seen | null | "unreadable"> {
  const seen = await orProblem(reading);
  if (!(seen instanceof Problem)) return seen;
  if (seen.code === "AZURE_NOT_FOUND") return null;
  if (seen.status >= 429 && seen.code !== "MALFORMED_OUTPUT") throw seen;
  return "unreadable";
}

/** `current` is the target itself, if that has been read already. */
export async function surveyTarget(
  azure: Azure,
  request: ExactRequest,
  judged: Judged,
  current: Circumstances["current"],
): Promise<Survey> {
  const changed = judged.references.filter(({ access }) => access === "change");
  const deed = deedOf(request);
  const [{ resource, ...own }, children, others] = await Promise.all([
    survey(azure, judged.target, current),
    deed?.kind === "delete" ? lookAt(partsOf(azure, deed.resource)) : [],
    changed.length > maxReferencesRead ? undefined : Promise.all(changed.map(({ id }) => membersAt(azure, id))),
  ]);
  // A rule for role assignments, or for a resource that the body moves or joins, applies as if the target held them.
  const itself = [{ type: judged.type, tags: own.tags, isTarget: true }];
  const deleted = children === "unreadable" ? "unknown" : (children ?? []);
  // To delete a machine's lock or diagnostic setting has the machine as its target too, and takes no disk along.
  const deletesTarget = deed?.kind === "delete" && sameText(deed.resource.id, judged.target);
  const attached = deletesTarget ? await deletedWith(azure, deed.resource, { ...own, resource }) : [];
  const parts = [own.contents ?? [], itself, deleted, ...(others ?? ["unknown" as const])];
  const members = parts.includes("unknown") ? [anything] : parts.flatMap((part) => part as Member[]);
  // These have scopes of their own, so rules that do not cover the target need them even when the rest is unknown.
  return { ...own, contents: [...members, ...attached] };
}

/** What lies outside a target and is marked for deletion with it, such as a machine's disks. */
async function deletedWith(azure: Azure, target: ResourceId, seen: Sighting): Promise<Member[]> {
  const { resource, contents, isMissing } = seen;
  if (contents) {
    const owners = await lookAt(ownersIn(azure, target, contents));
    return Array.isArray(owners) ? markedBy(azure, target, owners) : anyAttachments(target);
  }
  if (resource) return markedBy(azure, target, [resource]);
  return !isMissing && mayOwnOthers(target.type) ? anyAttachments(target) : [];
}

/** Attachments that could not be found out may lie anywhere in the subscription. */
const anyAttachments = ({ subscriptionId }: ResourceId): Member[] =>
  attachableTypes.map((type) => ({ id: subscriptionScope(subscriptionId).id, type, tags: undefined }));

/** The marks lead on: a machine takes its interface with it, and that its public address. */
async function markedBy(azure: Azure, target: ResourceId, firstOwners: Resource[]): Promise<Member[]> {
  const isInside = coveredBy([target.id]);
  const known = new Set<string>();
  const isNew = (id: string) => !known.has(foldCase(id)) && known.add(foldCase(id));
  const members: Member[] = [];
  for (let owners = firstOwners; owners.length > 0; ) {
    const marked = owners
      .flatMap(({ id, properties }) => attachmentsIn({ id }, properties))
      .filter(({ id, goesWithIt }) => goesWithIt && !isInside(id) && isNew(id));
    if (known.size > maxAttachmentsRead) return [...members, ...anyAttachments(target)];
    const seen = await Promise.all(marked.map(({ id }) => lookAt(readResource(azure, parseResourceId(id)))));
    owners = [];
    for (const [index, { id, type }] of marked.entries()) {
      const resource = seen[index];
      if (resource === "unreadable") members.push({ id, type, tags: undefined });
      else if (resource) {
        members.push({ id, type, tags: resource.tags ?? {} });
        owners.push(resource);
      }
    }
  }
  return members;
}

async function membersAt(azure: Azure, id: string): Promise<Member[] | "unknown"> {
  const { tags, parentTags = {}, tagsUnreadable, contents = [] } = await survey(azure, id, undefined);
  if (tagsUnreadable || contents === "unknown") return "unknown";
  const { type } = parseResourceId(id);
  return [{ type, tags }, { type, tags: parentTags }, ...contents];
}

async function survey(azure: Azure, id: string, current: Circumstances["current"]): Promise<Sighting> {
  if (id === "/") return { tags: {}, contents: "unknown" };
  const target = parseResourceId(id);
  const known = current === null ? null : resourceSchema.safeParse(current).data;
  const [resource, parent] = await Promise.all([
    known === undefined ? lookAt(readResource(azure, target)) : known,
    lookAt(parentTagsOf(azure, target)),
  ]);
  const above = parent === "unreadable" ? { tagsUnreadable: true } : { parentTags: parent ?? undefined };
  if (resource === null) return { ...above, tags: {}, isMissing: true };

  const contents = await contentsOf(azure, target);
  if (resource === "unreadable") return { ...above, tags: {}, tagsUnreadable: true, contents };
  const incarnation = await lookAt(incarnationOf(azure, target, resource));
  return {
    ...above,
    incarnation: incarnation === "unreadable" ? undefined : (incarnation ?? undefined),
    location: resource.location ?? undefined,
    tags: resource.tags ?? {},
    contents,
    resource,
  };
}
