import { readOnlyScopes } from "../access/locks";
import { ancestorAt, idOf, isWithin, type ResourceId, sameText } from "../estate/ids";
import { type Row, textProperty } from "../estate/row";
import { azureError, type Refusal } from "../wire/reply";
import type { Call } from "./call";

const lockType = "microsoft.authorization/locks";
const fromGateway = { "x-ms-failure-cause": "gateway" };
const clientOf = ({ caller }: Call) => `The client '${caller.appid}' with object id '${caller.oid}'`;

function notAuthorized(call: Call, action: string, scope: string): Refusal {
  const message = `${clientOf(call)} does not have authorization to perform action '${action}' over scope '${scope}' or the scope is invalid. If access was recently granted, please refresh your credentials.`;
  return azureError(403, "AuthorizationFailed", message, fromGateway);
}

/** Comes before any look-up, so a 403 says nothing of whether the thing exists. */
export function authorize(call: Call, action: string, scope: ResourceId = call.target): void {
  if (!call.rights.isGranted(action, scope.key)) throw notAuthorized(call, action, scope.id);
  const denial = call.rights.denialOf(action, scope.key);
  if (!denial) return;
  const name = textProperty(denial, "denyAssignmentName") ?? denial.name;
  const [deniedAt, id] = denial.id.split(/\/providers\/Microsoft\.Authorization\/denyAssignments\//i);
  const message = `${clientOf(call)} has permission to perform action '${action}' on scope '${scope.id}'; however, the access is denied because of the deny assignment with name '${name}' and Id '${id}' at scope '${deniedAt}'.`;
  throw azureError(403, "DenyAssignmentAuthorizationFailed", message, fromGateway);
}

/** For calls that any role in the scope may make, and whose answers are filtered instead. */
export function requireAnyRole(call: Call, action: string): void {
  if (!call.rights.reaches(call.target.key)) throw notAuthorized(call, action, call.target.id);
}

export function existing({ azure: { estate }, target }: Call): Row {
  const row = estate.get(target.key);
  if (row) return row;
  const group = ancestorAt("group", target);
  if (group && !estate.get(group.key)) {
    throw azureError(404, "ResourceGroupNotFound", `Resource group '${group.name}' could not be found.`, fromGateway);
  }
  const name = target.id.slice(target.key.lastIndexOf("/providers/") + "/providers/".length);
  const message = `The Resource '${name}' under resource group '${group?.name ?? "<null>"}' was not found.`;
  throw azureError(404, "ResourceNotFound", message, fromGateway);
}

export function readable(call: Call, action = `${call.target.type}/read`): Row {
  authorize(call, action);
  return existing(call);
}

/** Either kind of lock stops a deletion, and so does one on anything that the deletion would take with it. */
function scopesLockedAgainstDeletion({ azure, target }: Call): string[] {
  const scopes = azure.estate.ofType(lockType).flatMap(({ row }) => idOf(row).parent ?? []);
  const related = scopes.filter(({ key }) => isWithin(target.key, key) || isWithin(key, target.key));
  return [...new Set(related.map(({ id }) => id))];
}

export function checkChangeable(call: Call, action: string): void {
  const { estate } = call.azure;
  const { id, key, type, subscriptionId } = call.target;
  authorize(call, action);
  if (/^(Disabled|Warned)$/i.test(textProperty(estate.get(`/subscriptions/${subscriptionId}`), "state") ?? "")) {
    const message = `The subscription '${subscriptionId}' is disabled and therefore marked as read only. You cannot perform any write actions on this subscription until it is re-enabled.`;
    throw azureError(409, "ReadOnlyDisabledSubscription", message, fromGateway);
  }
  const verb = action.endsWith("/delete") ? "delete" : "write";
  const locked = verb === "delete" ? scopesLockedAgainstDeletion(call) : readOnlyScopes(estate, key);
  if (locked.length > 0 && !sameText(type, lockType)) {
    const message = `The scope '${id}' cannot perform ${verb} operation because following scope(s) are locked: '${locked.join(",")}'. Please remove the lock and try again.`;
    throw azureError(409, "ScopeLocked", message, fromGateway);
  }
}

export function requireParent(call: Call): void {
  const { parent } = call.target;
  if (parent && parent.level !== "tenant") existing({ ...call, target: parent });
}
