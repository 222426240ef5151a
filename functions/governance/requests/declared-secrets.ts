// The secrets of a body that only its URL or its template shows to be secrets. `maskSecrets` finds the rest.

import { isObject, type JsonObject, membersOf, valueAt } from "../json";
import { mask } from "../secrets";
import { takesSecretValue } from "./tables/secrets";
import { isExpression } from "./template-expressions";

/** Masks them in place, in a resource of this type and in all that it deploys, and says whether there were any. */
export function maskDeclaredSecrets(type: string, resource: unknown, inTemplate = false): boolean {
  const properties = valueAt(resource, "properties");
  const template = valueAt(properties, "template");
  const holders = takesSecretValue(type) ? [properties, resource] : secureParameters(properties, template);
  const own = holders.filter(isObject).map((holder) => maskValue(holder, inTemplate));
  const deployed = [template, resource]
    .flatMap((owner) => membersOf(valueAt(owner, "resources")))
    .map((member) => maskDeclaredSecrets(String(valueAt(member, "type")), member, true));
  return own.includes(true) || deployed.includes(true);
}

const entriesAt = (owner: unknown, name: string) => {
  const value = valueAt(owner, name);
  return isObject(value) ? Object.entries(value) : [];
};

function secureParameters(properties: unknown, template: unknown): unknown[] {
  const declared = entriesAt(template, "parameters").filter(([, it]) => /^secure/i.test(String(valueAt(it, "type"))));
  const names = new Set(declared.map(([name]) => name.toLowerCase()));
  return entriesAt(properties, "parameters").flatMap(([name, given]) => (names.has(name.toLowerCase()) ? [given] : []));
}

function maskValue(holder: JsonObject, inTemplate: boolean): boolean {
  const [name, value] = Object.entries(holder).find(([key]) => key.toLowerCase() === "value") ?? [];
  // An expression says where the secret comes from, which an approver needs to see.
  if (name === undefined || (inTemplate && typeof value === "string" && isExpression(value))) return false;
  holder[name] = mask;
  return true;
}
