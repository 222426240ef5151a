import { isObject } from "../../governance/json";
import { type Control, check } from "../control";
import { fail, pass } from "../judgement";
import { everyType } from "../rows";

const untaggableProviders =
  /^microsoft\.(classic\w*|security|advisor|guestconfiguration|authorization|policyinsights|resourcehealth|management|resources)\//;
const containers =
  /^microsoft\.resources\/(subscriptions|(subscriptions\/)?resourcegroups|templatespecs|deploymentscripts)$/;

/** Most child types cannot carry tags. These can. */
const taggableChildren = new Set([
  "microsoft.automation/automationaccounts/configurations",
  "microsoft.automation/automationaccounts/runbooks",
  "microsoft.cdn/profiles/afdendpoints",
  "microsoft.cdn/profiles/endpoints",
  "microsoft.compute/galleries/images",
  "microsoft.compute/galleries/images/versions",
  "microsoft.compute/virtualmachines/extensions",
  "microsoft.containerregistry/registries/replications",
  "microsoft.containerregistry/registries/webhooks",
  "microsoft.hybridcompute/machines/extensions",
  "microsoft.netapp/netappaccounts/capacitypools",
  "microsoft.netapp/netappaccounts/capacitypools/volumes",
  "microsoft.network/networkwatchers/flowlogs",
  "microsoft.network/privatednszones/virtualnetworklinks",
  "microsoft.sql/managedinstances/databases",
  "microsoft.sql/servers/databases",
  "microsoft.sql/servers/elasticpools",
  "microsoft.synapse/workspaces/bigdatapools",
  "microsoft.synapse/workspaces/sqlpools",
  "microsoft.web/sites/slots",
]);

function canCarryTags(id: string, type: string, tags: unknown): boolean {
  if (containers.test(type)) return true;
  if (untaggableProviders.test(type)) return false;
  if (type === "microsoft.sql/servers/databases" && /\/master$/i.test(id)) return false;
  const isChild = type.indexOf("/") !== type.lastIndexOf("/");
  const isExtension = /\/providers\/[^/]+\.[^/]+\/.+\/providers\/[^/]+\.[^/]+\//i.test(id);
  return (!isChild && !isExtension) || taggableChildren.has(type) || (isObject(tags) && Object.keys(tags).length > 0);
}

export const requiredTags: Control = {
  id: "required_tags",
  title: "The required tags are set.",
  failure: "A required tag is missing or empty.",
  severity: "low",
  benchmarks: [],
  remediation: "Add the missing tags. Resources do not inherit them from their group.",
  checks: [
    check({
      types: [everyType],
      reads: { tags: { column: "tags" } },
      rule:
        "Fails when a required tag (by default `env`, `owner` and `costCenter`, in any case) is missing or empty. " +
        "Subscriptions and resource groups count. A child resource counts if its type is known to carry tags, or it has some.",
      judge({ tags }, { id, type, parameters }) {
        if (!canCarryTags(id, type, tags.raw)) return undefined;
        const required = parameters.requiredTags.map((name) => tags.at(name));
        const missing = required.filter((tag) => !tag.text);
        // The missing ones are listed in full, since a fix is made from them. Values are left out: people put secrets in tags.
        return missing.length > 0
          ? { ...fail(), evidence: missing.map((tag) => tag.evidence) }
          : pass(...required.map(({ property }) => ({ property, value: "(set)" })));
      },
    }),
  ],
};
