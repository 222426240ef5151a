// Resource Graph can be told which subscriptions to search, but nothing narrower. For that, a filter goes in the query.
import { batchesOf } from "../../azure/resource-graph/scopes";
import { Problem } from "../../contract/problem";
import { isObject, type JsonObject } from "../../governance/json";
import { denied } from "../../governance/log-query/refusals";
import { checkStatements } from "../../governance/log-query/statements";
import { isName, isSymbol, isWordIn, split, type Token, tokenise } from "../../governance/log-query/tokens";
import { isGuid, subscriptionScope } from "../../governance/resource-id";
import { reachWithin } from "../../governance/scopes";

/** Those that work on the rows that they are given, and on nothing else. */
const rowOperators = new Set(
  "where project project-away project-rename extend summarize count distinct order sort top take limit mv-expand parse".split(
    " ",
  ),
);
/** Every table of Resource Graph ends in one of these. */
const tableName = /(resources|containers|changes)$/i;
const confinedFields = ["query", "subscriptions", "options", "facets"];
const confinedOptions = ["$top", "$skip", "$skipToken", "resultFormat"];
const defaultOptions: JsonObject = { authorizationScopeFilter: "AtScopeAndBelow", allowPartialScopes: false };

const outside = (cause: string, remedy: string) => new Problem("SCOPE_DENIED", `The request ${cause}.`, remedy);

/** The body to send in place of this one, which can find nothing outside the scopes. */
export function confineGraphQuery(body: string | undefined, scopes: string[]): string | undefined {
  if (scopes.includes("/")) return body;
  const given: unknown = JSON.parse(body ?? "null");
  if (!isObject(given) || typeof given.query !== "string")
    throw new Problem("INVALID_ARGUMENTS", "The body has no query.", 'Send {"query": "resources | take 5"}.');
  checkFields(given);

  const [batch, ...more] = batchesOf(scopesAsked(given.subscriptions ?? [], scopes));
  if (!batch || more.length > 0)
    throw outside("spans no subscription, or over 1,000", "Name up to 1,000 in 'subscriptions'.");
  const query = batch.narrowing ? narrowed(given.query, String(batch.narrowing)) : given.query;
  return JSON.stringify({ query, subscriptions: batch.subscriptions, options: given.options, facets: given.facets });
}

function checkFields(given: JsonObject): void {
  const isSet = (value: unknown) => value !== null && !(Array.isArray(value) && value.length === 0);
  const options = Object.entries(isObject(given.options) ? given.options : {});
  const [name] =
    Object.entries(given).find(([name, value]) => isSet(value) && !confinedFields.includes(name)) ??
    options.find(
      ([name, value]) => isSet(value) && !confinedOptions.includes(name) && defaultOptions[name] !== value,
    ) ??
    [];
  if (name !== undefined)
    throw outside(`sets '${name.slice(0, 60)}', which could reach past the agent's scopes`, "Leave it out.");
  if (Array.isArray(given.facets) && given.facets.length > 0)
    throw outside("has facets, whose expressions are not checked", "Use summarize in the query.");
}

function scopesAsked(subscriptions: unknown, scopes: string[]): string[] {
  if (!Array.isArray(subscriptions) || !subscriptions.every((id) => typeof id === "string" && isGuid(id)))
    throw new Problem("INVALID_ARGUMENTS", "subscriptions must be a list of GUIDs.", "Correct it and call again.");
  if (subscriptions.length === 0) return scopes;
  return subscriptions.flatMap((id) => {
    const reach = reachWithin(scopes, subscriptionScope(id).id);
    if (reach.length > 0) return reach;
    throw outside(`names subscription ${id}, which is outside the agent's scopes`, "Leave it out.");
  });
}

/** Only a query that reads one table, once, can be narrowed by a filter straight after that table's name. */
function narrowed(query: string, filter: string): string {
  const remedy = "With scopes narrower than a subscription, query one table, as in: resources | where … | project ….";
  // Resource Graph reads a query that starts with an operator as one on `resources`.
  const whole = rowOperators.has(/^\s*([\w-]+)/.exec(query)?.[1] ?? "") ? `resources | ${query}` : query;
  const [, table, rest] = /^\s*([A-Za-z]+)\s*(\|.*|)$/s.exec(whole) ?? [];
  if (table === undefined || whole.includes("{{")) throw denied("does not start with a table's name", remedy);

  const tokens = tokenise(whole);
  const [, ...steps] = split(tokens, "|");
  const isPlain = steps.every((step) => isWordIn(step[0], rowOperators) && !readsAnotherTable(step));
  if (!isPlain || checkStatements(tokens).size > 1) throw denied("could read a table a second time", remedy);
  return `${table} | ${filter} ${rest}`;
}

function readsAnotherTable(tokens: Token[]): boolean {
  return tokens.some(
    (token, index) =>
      isSymbol(token, "|") ||
      isSymbol(token, ";") ||
      (isName(token) && tableName.test(token.text) && !isSymbol(tokens[index - 1], ".")) ||
      readsAnotherTable(token.children),
  );
}
