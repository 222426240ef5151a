import { Problem } from "../contract/problem";
import { azureGetMetrics } from "./azure-get-metrics";
import { azureGetResource } from "./azure-get-resource";
import { azureListActivityLog } from "./azure-list-activity-log";
import { azureListResourceGroups } from "./azure-list-resource-groups";
import { azureListResources } from "./azure-list-resources";
import { azureListSubscriptions } from "./azure-list-subscriptions";
import { azureQueryLogs } from "./azure-query-logs";
import { azureRequest } from "./azure-request";
import { azureRestartResource } from "./azure-restart-resource";
import { azureTagResource } from "./azure-tag-resource";
import { cancelOperationTool } from "./cancel-operation";
import { checkCompliance } from "./check-compliance";
import { describeAccess } from "./describe-access";
import { discoverEnvironment } from "./discover-environment";
import { findOrphanedRbac } from "./find-orphaned-rbac";
import { getOperationTool } from "./get-operation";
import { getPatchStatus } from "./get-patch-status";
import { queryResources } from "./query-resources";
import { submitChangeSet } from "./submit-change-set";
import { summarizeHealth } from "./summarize-health";
import type { Tool } from "./tool";

const azureTools: Tool[] = [
  azureListSubscriptions,
  azureListResourceGroups,
  azureListResources,
  azureGetResource,
  azureQueryLogs,
  azureGetMetrics,
  azureListActivityLog,
  queryResources,
  checkCompliance,
  getPatchStatus,
  findOrphanedRbac,
  summarizeHealth,
  discoverEnvironment,
  azureTagResource,
  azureRestartResource,
  submitChangeSet,
  azureRequest,
];

export const tools: Tool[] = [...azureTools, getOperationTool, cancelOperationTool, describeAccess(azureTools)];

export function findTool(name: string): Tool {
  const tool = tools.find((candidate) => candidate.name === name.trim().toLowerCase());
  if (tool) return tool;
  const names = tools.map((candidate) => candidate.name).join(", ");
  throw new Problem("UNKNOWN_TOOL", `There is no tool named '${name.slice(0, 100)}'.`, `The tools are: ${names}.`);
}
