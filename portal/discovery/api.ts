import type { Answer } from "../../functions/contract/answer";
import type { Choice, DiscoverySummary, DiscoveryView } from "../../functions/contract/discovery";
import { call } from "../api/gateway";
import { type Query, withQuery } from "../api/query";

const pathOf = (id: string) => `/discoveries/${encodeURIComponent(id)}`;

export const discoveries = {
  choices: (query: Query = {}) => call<Answer<Choice[]>>(withQuery("/discovery-choices", query)),
  list: () => call<Answer<DiscoverySummary[]>>("/discoveries"),
  start: (body: string) => call<{ id: string }>("/discoveries", { method: "POST", body }),
  one: (id: string) => call<DiscoveryView>(pathOf(id)),
  cancel: (id: string) => call<unknown>(`${pathOf(id)}/cancel`, { method: "POST" }),
  export: (id: string, query: Query) =>
    call(withQuery(`${pathOf(id)}/export`, query), {}, { timeoutMs: 60_000, read: async (response) => response }),
};
