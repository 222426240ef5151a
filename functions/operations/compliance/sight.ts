// Resource Graph silently drops what the connection may not read, so a table is whole only where its rights are known.
import pLimit from "p-limit";
import type { Azure } from "../../azure/client";
import type { Priority } from "../../azure/resource-graph/pacing";
import { askForReader } from "../../azure/roles";
import { allows, permissionsAt } from "../../azure/visibility";
import type { TablePlan } from "../../compliance";
import type { ComplianceGap, Table } from "../../contract/compliance";
import { Problem } from "../../contract/problem";
import { type ResourceId, subscriptionType } from "../../governance/resource-id";
import { orProblem } from "../execution/work";
import { readsDeniedAt } from "./denials";
import { wholeByRole } from "./reader-roles";

/** Up to this many subscriptions, asking about each is cheap, and spends none of Resource Graph's quota. */
const fewSubscriptions = 5;
const sideBySide = 8;

const obstacles = {
  roles: {
    cause: "the connection may not read all of",
    hint: askForReader,
  },
  denials: {
    cause: "a deny assignment may keep the connection from reading all of",
    hint: "Ask an administrator to exclude the connection's identity from that deny assignment.",
  },
};

interface BlindSpot {
  tables: Table[];
  gap: ComplianceGap;
}

type Permissions = Awaited<ReturnType<typeof permissionsAt>>;

export function mayRead(permissions: Permissions, type: string): boolean {
  if (type !== "*") return allows(permissions, `${type}/read`);
  const keepingAllReads = permissions.filter(({ notActions }) => !notActions?.some((one) => /(read|\*)$/i.test(one)));
  return allows(keepingAllReads, "*/read");
}

async function readsUngrantedAt(azure: Azure, scope: string) {
  const permissions = await permissionsAt(azure, scope, { fresh: true });
  return (type: string) => !mayRead(permissions, type);
}

/** What one kind of obstacle hides in a scope. It costs a request. */
export async function hiddenBy(
  obstacle: keyof typeof obstacles,
  azure: Azure,
  { id, subscriptionId }: ResourceId,
  plans: TablePlan[],
): Promise<BlindSpot[]> {
  const spot = (hidden: TablePlan[], gap: ComplianceGap) => [
    { tables: hidden.map(({ table }) => table), gap: { ...gap, subscriptionIds: [subscriptionId] } },
  ];
  const hides = await orProblem((obstacle === "roles" ? readsUngrantedAt : readsDeniedAt)(azure, id));
  if (hides instanceof Problem) {
    const detail = `Whether the connection can see everything in ${id} could not be confirmed. ${hides.message}`;
    return spot(plans, { code: "VISIBILITY_UNKNOWN", detail, hint: hides.body.hint });
  }
  const hidden = plans.filter(({ types }) => types.some(({ type }) => hides(type)));
  if (hidden.length === 0) return [];
  const { cause, hint } = obstacles[obstacle];
  const tables = hidden.map(({ table }) => table).join(", ");
  const detail = `In ${id} ${cause} ${tables}, and Azure silently leaves out the rest.`;
  return spot(hidden, { code: "VISIBILITY_LIMITED", detail, hint });
}

/**
 * Where the connection is not known to see every row that the plans ask for. Among many subscriptions, those that a role
 * vouches for are asked about deny assignments only if `isSuspect`. The others are `trusted`.
 */
export async function blindSpots(
  azure: Azure,
  scopes: ResourceId[],
  plans: TablePlan[],
  { priority, isSuspect }: { priority: Priority; isSuspect(scope: ResourceId): boolean },
): Promise<{ spots: BlindSpot[]; trusted: ResourceId[] }> {
  const subscriptions = scopes.filter(({ type }) => type === subscriptionType).map(({ id }) => id);
  const vouched =
    subscriptions.length > fewSubscriptions ? await orProblem(wholeByRole(azure, subscriptions, priority)) : [];
  const isVouched = ({ id }: ResourceId) => !(vouched instanceof Problem) && vouched.includes(id);
  const isTrusted = (scope: ResourceId) => isVouched(scope) && !isSuspect(scope);
  const spots = await pLimit(sideBySide).map(scopes, async (scope) => {
    if (isTrusted(scope)) return [];
    const ungranted = isVouched(scope) ? [] : await hiddenBy("roles", azure, scope, plans);
    const rest = plans.filter(({ table }) => !ungranted.some(({ tables }) => tables.includes(table)));
    return rest.length > 0 ? [...ungranted, ...(await hiddenBy("denials", azure, scope, rest))] : ungranted;
  });
  return { spots: spots.flat(), trusted: scopes.filter(isTrusted) };
}
