import { entriesBelow } from "../estate/estate";
import { knownTypes } from "../estate/types";
import { jsonBytes, notSimulated, type Reply } from "../wire/reply";
import { anyScope, type Call, type Route } from "./call";
import { existing, requireAnyRole } from "./guards";
import { page } from "./paging";
import { resourceView } from "./resources";
import { checkApiVersion } from "./routing";

function list(call: Call, type: string): Reply {
  const { azure, target, rights, apiVersion } = call;
  const entries = azure.estate.ofType(type.toLowerCase());
  if (entries.length === 0 && !knownTypes.has(type.toLowerCase())) throw notSimulated(`a list of ${type}`);
  checkApiVersion(azure, type, target, apiVersion);
  requireAnyRole(call, `${type}/read`);
  existing(call);
  return page(call, {
    entries: entriesBelow(entries, target.key),
    isVisible: rights.readsBelow(target.key),
    json: ({ row }) => jsonBytes(resourceView(row)),
  });
}

/** The resources of one type in a scope, and the children of one type below a resource. Both come whole. */
export const collectionRoutes: Route[] = [
  {
    method: "GET",
    on: anyScope,
    ending: "/providers/:namespace/:type",
    versionsOf: "any",
    handle: (call) => list(call, `${call.params.namespace}/${call.params.type}`),
  },
  {
    method: "GET",
    on: ["resource"],
    ending: "/:type",
    versionsOf: "any",
    handle: (call) => list(call, `${call.target.type}/${call.params.type}`),
  },
];
