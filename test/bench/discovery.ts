// Discovers one group of 500 resources at 40 ms of Azure latency.
import { setTimeout as sleep } from "node:timers/promises";
import { dataRoles } from "../../local/simulator/access/data-roles";
import { roleAssignment } from "../../local/simulator/access/roles";
import { site } from "../../local/simulator/demo/apps";
import { keyVault, storageAccount } from "../../local/simulator/demo/data";
import { privateEndpoint, subnetId } from "../../local/simulator/demo/network";
import { groupRow, place, subscriptionRow } from "../../local/simulator/demo/place";
import { reportsOn } from "../../local/simulator/demo/reports";
import { startTestStack } from "../support/stack";

/** Resource Graph allows 15 queries in 5 s, and Resource Manager refills 25 reads a second. */
export const budgets = { seconds: 3, queries: 15, reads: 25, throttled: 0 };
const quotaWindowMs = 5000;

/** Each workload is an app, a store, a vault and an endpoint for each, with two data-plane roles. */
function estateOf(at, workloads) {
  const subnet = subnetId(at, "vnet", "endpoints");
  return Array.from({ length: workloads }).flatMap((_, number) => {
    const [app, files, vault] = [
      site(at, `app-${number}`, "plan"),
      storageAccount(at, `st${number}`),
      keyVault(at, `kv-${number}`),
    ];
    return [
      app,
      ...reportsOn(app, Date.now(), false),
      files,
      vault,
      privateEndpoint(at, files, "blob", subnet),
      privateEndpoint(at, vault, "vault", subnet),
      roleAssignment(files.id, dataRoles["Storage Blob Data Reader"][0], app.identity.principalId),
      roleAssignment(vault.id, dataRoles["Key Vault Secrets User"][0], app.identity.principalId),
    ];
  });
}

/** One measurement for each run, from the call to holding the report. The first run is on a cold app. */
export async function benchDiscovery({ resources = 500, latencyMs = 40, runs = 3 } = {}) {
  const at = place("Bench", "rg-bench", "westeurope", { env: "dev", owner: "platform-team", costCenter: "CC-1000" });
  const estate = [subscriptionRow("Bench", at.tags), groupRow(at), ...estateOf(at, resources / 5)];
  const stack = await startTestStack({ estate: JSON.parse(JSON.stringify(estate)), latencyMs, quotas: true });
  const headers = { authorization: `Bearer ${stack.agents.reader}` };
  const api = async (path, body?) =>
    (await fetch(stack.apiUrl + path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) })).json();

  async function measure() {
    await fetch(`${stack.simulatorUrl}/requests`, { method: "DELETE" });
    const start = performance.now();
    const { id } = await api("/v1/tools/discover_environment", {
      subscriptionId: at.subscriptionId,
      resourceGroup: at.name,
    });
    const { result, error, state } = await api(`/v1/operations/${id}?wait=100`);
    const seconds = (performance.now() - start) / 1000;
    if (!result?.complete || result.data.resources.length !== resources)
      throw new Error(`The discovery fell short: ${JSON.stringify(error ?? result?.gaps ?? state)}`);
    const sent = (await (await fetch(`${stack.simulatorUrl}/requests`)).json()).filter(
      ({ service }) => service === "arm",
    );
    const queries = sent.filter(({ url }) => url.includes("Microsoft.ResourceGraph")).length;
    return {
      seconds,
      queries,
      reads: sent.length - queries,
      throttled: sent.filter(({ status }) => status === 429).length,
    };
  }

  try {
    const measurements = [];
    for (let run = 0; run < runs; run++) {
      // Each begins with a full quota, as the first did.
      if (run > 0) await sleep(quotaWindowMs);
      measurements.push(await measure());
    }
    return measurements;
  } finally {
    await stack.stop();
  }
}
