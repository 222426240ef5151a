import type { Entry } from "../estate/estate";
import { idOf, sameText } from "../estate/ids";
import { tagOf } from "../estate/row";
import { azureError, notSimulated } from "../wire/reply";
import type { Call } from "./call";

const comparison = /(\w+)\s+eq\s+'((?:[^']|'')*)'(?:\s+and\s+|$)/giy;
const otherValidForms = /^(\w+\s+(eq|ne)\s+'(?:[^']|'')*'(\s+(and|or)\s+|$))+$|(substringof|startswith)\(/i;

type Test = (entry: Entry, value: string, asked: Map<string, string>) => boolean;

const tests = new Map<string, Test>([
  ["resourcetype", ({ type }, value) => sameText(type, value)],
  ["resourcegroup", ({ row }, value) => sameText(idOf(row).resourceGroup, value)],
  ["name", ({ row }, value) => sameText(idOf(row).fullName, value)],
  ["location", ({ row }, value) => sameText(row.location ?? "", value)],
  ["tagname", ({ row }, value) => tagOf(row, value) !== undefined],
  ["tagvalue", ({ row }, value, asked) => tagOf(row, asked.get("tagname") ?? "") === value],
]);

/** The `$filter` of a list of resources or groups: comparisons with `eq`, joined by `and`. */
export function resourceFilterOf({ query }: Call): (entry: Entry) => boolean {
  const filter = query.get("$filter")?.trim() ?? "";
  const clauses = [...filter.matchAll(comparison)];
  const asked = new Map(
    clauses.map(([, field = "", value = ""]) => [field.toLowerCase(), value.replaceAll("''", "'")]),
  );
  const isWhole = clauses.map(([text]) => text).join("") === filter;
  if (isWhole && [...asked.keys()].every((field) => tests.has(field))) {
    const wanted = [...asked];
    return (entry) => wanted.every(([field, value]) => tests.get(field)?.(entry, value, asked));
  }
  if (otherValidForms.test(filter)) throw notSimulated(`the $filter '${filter}'`);
  throw azureError(400, "InvalidFilterInQueryString", `Invalid $filter '${filter}' specified in the query string.`);
}
