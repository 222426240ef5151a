// The Azure actions that each tool uses. The connection check and the deployment's roles are both held to this.
import { restartKinds } from "./restarts";

export interface ToolActions {
  /** The built-in Reader role has all of these. */
  reads: string[];
  writes: string[];
  /** Reads that follow a change to its end. */
  polls: string[];
}

const reading = (...reads: string[]): ToolActions => ({ reads, writes: [], polls: [] });
const anyResource = "*/read";

export const actionsByTool: Record<string, ToolActions> = {
  azure_list_subscriptions: reading("Microsoft.Resources/subscriptions/read"),
  azure_list_resource_groups: reading("Microsoft.Resources/subscriptions/resourceGroups/read"),
  azure_list_resources: reading(anyResource),
  azure_get_resource: reading(anyResource),
  azure_query_logs: reading(
    "Microsoft.OperationalInsights/workspaces/read",
    "Microsoft.OperationalInsights/workspaces/query/read",
    "Microsoft.OperationalInsights/workspaces/query/*/read",
    "Microsoft.Insights/logs/*/read",
  ),
  azure_get_metrics: reading("Microsoft.Insights/metrics/read"),
  azure_list_activity_log: reading("Microsoft.Insights/eventtypes/values/read"),
  query_resources: reading(anyResource),
  check_compliance: reading(anyResource),
  get_patch_status: reading(anyResource),
  find_orphaned_rbac: reading("Microsoft.Authorization/roleAssignments/read"),
  summarize_health: reading(anyResource),
  // Its changes need whichever roles an administrator chooses to give the connection.
  azure_request: reading(anyResource),
  discover_environment: reading(anyResource),
  azure_tag_resource: {
    reads: [anyResource],
    writes: ["Microsoft.Resources/tags/write"],
    polls: ["Microsoft.Resources/subscriptions/operationresults/read"],
  },
  azure_restart_resource: {
    reads: [...restartKinds.map(({ type }) => `${type}/read`), "Microsoft.Insights/eventtypes/values/read"],
    writes: restartKinds.map(({ type }) => `${type}/restart/action`),
    polls: [
      "Microsoft.Compute/locations/operations/read",
      "Microsoft.ContainerInstance/locations/operations/read",
      "Microsoft.DBforPostgreSQL/locations/azureAsyncOperation/read",
      "Microsoft.DBforPostgreSQL/locations/operationResults/read",
      "Microsoft.DBforMySQL/locations/azureAsyncOperation/read",
      "Microsoft.DBforMySQL/locations/operationResults/read",
    ],
  },
  // Its items need what their own tools do.
  submit_change_set: reading(anyResource),
};

/** What a connection at tier write needs beyond Reader, with the reads that follow each change. */
export const changeActions = Object.values(actionsByTool).flatMap(({ writes, polls }) => [...writes, ...polls]);
