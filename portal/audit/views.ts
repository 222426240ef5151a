import type { Query } from "../api/query";

/** Ready-made sets of the API's filters. */
const views = new Map<string, { label: string; query: Query }>([
  ["", { label: "No page views", query: { pageViews: "false" } }],
  ["agents", { label: "Agents' calls", query: { kind: "call", actorKind: "agent" } }],
  ["decisions", { label: "Decisions", query: { kind: "decision" } }],
  ["changes", { label: "Changes and endings", query: { kind: "mutation,ending" } }],
  ["administration", { label: "Administration", query: { kind: "administration" } }],
  ["everything", { label: "Everything", query: {} }],
]);

export const viewChoices = Object.fromEntries([...views].map(([name, { label }]) => [name, label]));

export const apiQueryOf = ({ view = "", ...filters }: Query): Query => ({
  ...filters,
  ...(views.get(view) ?? views.get(""))?.query,
});
