import { entriesBelow } from "../estate/estate";
import { groupType, idOf, subscriptionType } from "../estate/ids";
import { property, type Row, textProperty } from "../estate/row";
import { jsonBytes } from "../wire/reply";
import { homeTenantOf, tenantsReaching } from "./authentication";
import { type Route, resourcesApi } from "./call";
import { existing, readable, requireAnyRole } from "./guards";
import { page } from "./paging";
import { resourceFilterOf } from "./resource-filter";

const readGroups = "Microsoft.Resources/subscriptions/resourceGroups/read";

function subscriptionView(row: Row) {
  const { id, subscriptionId } = idOf(row);
  return {
    id,
    authorizationSource: "RoleBased",
    managedByTenants: property(row, "managedByTenants") ?? [],
    tags: row.tags ?? undefined,
    subscriptionId,
    tenantId: homeTenantOf(row),
    displayName: row.name ?? subscriptionId,
    state: textProperty(row, "state") ?? "Enabled",
    subscriptionPolicies: property(row, "subscriptionPolicies") ?? {
      locationPlacementId: "Public_2014-09-01",
      quotaId: "EnterpriseAgreement_2014-09-01",
      spendingLimit: "Off",
    },
  };
}

export function groupView(row: Row, changes: object = {}) {
  const { id, name } = idOf(row);
  return {
    id,
    name,
    type: "Microsoft.Resources/resourceGroups",
    location: row.location && row.location !== "global" ? row.location : "eastus",
    managedBy: row.managedBy || undefined,
    tags: row.tags ?? undefined,
    properties: { provisioningState: textProperty(row, "provisioningState") ?? "Succeeded", ...changes },
  };
}

export const containerRoutes: Route[] = [
  {
    method: "GET",
    on: ["tenant"],
    ending: "/subscriptions",
    versionsOf: subscriptionType,
    handle: (call) =>
      page(call, {
        entries: call.azure.estate.ofType(subscriptionType),
        matches: ({ key, row }) => tenantsReaching(row).includes(call.caller.tid) && call.rights.reaches(key),
        json: ({ row }) => jsonBytes(subscriptionView(row)),
      }),
  },
  {
    method: "GET",
    on: ["subscription"],
    ending: "",
    handle(call) {
      requireAnyRole(call, "Microsoft.Resources/subscriptions/read");
      return { body: subscriptionView(existing(call)) };
    },
  },
  {
    method: "GET",
    on: ["subscription"],
    ending: "/resourceGroups",
    versionsOf: resourcesApi,
    handle(call) {
      requireAnyRole(call, readGroups);
      return page(call, {
        entries: entriesBelow(call.azure.estate.ofType(groupType), call.target.key),
        matches: resourceFilterOf(call),
        isVisible: ({ key }) => call.rights.allows(readGroups, key),
        json: ({ row }) => jsonBytes(groupView(row)),
      });
    },
  },
  {
    method: "GET",
    on: ["group"],
    ending: "",
    versionsOf: resourcesApi,
    handle: (call) => ({
      body: groupView(readable(call), call.azure.operations.runningOn(call.target.key)?.meanwhile),
    }),
  },
  {
    method: "HEAD",
    on: ["group"],
    ending: "",
    versionsOf: resourcesApi,
    handle(call) {
      readable(call);
      return { status: 204 };
    },
  },
];
