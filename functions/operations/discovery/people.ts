// Starting and seeing discoveries as a person of any role.
import { File } from "node:buffer";
import { z } from "zod";
import { type Answer, answerOf } from "../../contract/answer";
import { type Choice, type DiscoverySummary, type DiscoveryView, exportFormatSchema } from "../../contract/discovery";
import { exportExtensions } from "../../contract/discovery-labels";
import { hasEnded, type OperationView } from "../../contract/operation";
import { roles } from "../../contract/person";
import { Problem } from "../../contract/problem";
import { compareDiscoveries } from "../../discovery/compare";
import { exporters } from "../../discovery/exports";
import { sortedBy } from "../../discovery/values";
import { requireRole } from "../../governance/callers";
import { grantOf } from "../../governance/grants";
import { applyCancellation } from "../../governance/operation/deciding";
import { isOperationId } from "../../governance/operation/hashes";
import type { Operation } from "../../governance/operation/record";
import { agentFor } from "../../governance/requesters";
import { parseResourceId } from "../../governance/resource-id";
import { maskSecrets } from "../../governance/secrets";
import { isOfSameGroup } from "../../store/discoveries";
import { connection, subscriptionId } from "../../tools/arguments";
import { azureListResourceGroups } from "../../tools/azure-list-resource-groups";
import { azureListSubscriptions } from "../../tools/azure-list-subscriptions";
import { discoverEnvironment } from "../../tools/discover-environment";
import type { ReadArguments, ReadTool } from "../../tools/tool";
import { parseArguments } from "../arguments";
import type { Call } from "../call";
import { callTool, recordable } from "../call-tool";
import { cancelOperation } from "../follow-operation";
import { submitRead } from "../read-operations";
import { admitRead, runRead } from "../reads";
import { viewOf as operationViewOf } from "../view";

const personOf = (call: Call) => requireRole(call.caller, roles).person;

/** A person reads through any connection, as far as it reaches. */
async function admitted(call: Call, tool: ReadTool, args: ReadArguments) {
  const { configuration, settings } = call.services;
  const current = await configuration.recent();
  const grant = grantOf(current, settings.COUNTERSIGN_OWN_SCOPES, agentFor(personOf(call), current), args.connection);
  return admitRead(call, tool, args, grant);
}

export async function startDiscovery(call: Call, readInput: () => Promise<unknown>): Promise<OperationView | Answer> {
  if (call.caller.kind === "agent") {
    const reply = await callTool(call, discoverEnvironment.name, readInput);
    return "operation" in reply ? reply.operation : reply.answer;
  }
  personOf(call);
  const input = await readInput();
  const args = parseArguments(discoverEnvironment.input, input);
  call.note({ data: { arguments: recordable(args) } });
  return submitRead(call, await admitted(call, discoverEnvironment, args), input);
}

export const choicesQuerySchema = z.strictObject({ connection, subscriptionId });

/** The connections; or a connection's subscriptions; or a subscription's groups. */
export async function listChoices(call: Call, query: unknown): Promise<Answer<Choice[]>> {
  personOf(call);
  const args = parseArguments(choicesQuerySchema, query);
  if (args.connection === undefined && args.subscriptionId === undefined) {
    await call.recordLook();
    const { connections } = await call.services.configuration.recent();
    return answerOf(connections.map(({ id }) => ({ id, name: id })));
  }
  const tool: ReadTool = args.subscriptionId === undefined ? azureListSubscriptions : azureListResourceGroups;
  const read = await admitted(call, tool, { ...args, limit: Number.POSITIVE_INFINITY });
  await call.record();
  const { data, gaps, cursor } = (await runRead(call.services, read)) as Answer<
    { name: string; subscriptionId?: string }[]
  >;
  if (cursor)
    throw new Problem(
      "AZURE_UNAVAILABLE",
      gaps[0]?.detail ?? "Azure's list is too slow to read whole.",
      "Try again shortly.",
    );
  const choices = data.map(({ name, subscriptionId }) => ({ id: subscriptionId ?? name, name }));
  return answerOf(
    sortedBy(choices, ({ name }) => name),
    { gaps },
  );
}

export async function listDiscoveries(call: Call): Promise<Answer<DiscoverySummary[]>> {
  personOf(call);
  await call.recordLook();
  return answerOf(await call.services.discoveries.list());
}

async function operationOf(call: Call, id: string): Promise<Operation> {
  call.note({ operationId: id.slice(0, 100) });
  personOf(call);
  const operation = isOperationId(id) ? await call.services.operations.get(id) : undefined;
  if (operation?.tool !== discoverEnvironment.name)
    throw new Problem("NOT_FOUND", "There is no such discovery.", "/v1/discoveries lists those that are kept.");
  call.note({ connection: operation.connection, target: operation.read?.target });
  return operation;
}

const isOwn = (call: Call, { credential }: Operation) =>
  "personId" in credential && credential.personId === personOf(call).id;

async function resultOf(
  { services: { discoveries } }: Call,
  id: string,
): Promise<Pick<DiscoveryView, "report" | "changes">> {
  const [kept, report] = await Promise.all([discoveries.list(), discoveries.report(id)]);
  const own = kept.find((summary) => summary.id === id);
  const since = own && kept.slice(kept.indexOf(own) + 1).find((summary) => isOfSameGroup(summary, own));
  const earlier = since && (await discoveries.report(since.id));
  return { report, changes: report && earlier && { since, ...compareDiscoveries(earlier, report) } };
}

async function viewOf(call: Call, operation: Operation): Promise<DiscoveryView> {
  const { id, state, connection, agent, read, readProgress = [], error } = operation;
  const { subscriptionId, name: resourceGroup } = parseResourceId(read?.target ?? "");
  const mayCancelAny = personOf(call).roles.some((role) => role === "Admin" || role === "Approver");
  return {
    id,
    state,
    connection,
    subscriptionId,
    resourceGroup,
    startedBy: { id: agent.id, name: agent.name },
    reads: readProgress,
    mayCancel: !hasEnded(state) && (mayCancelAny || isOwn(call, operation)),
    error: maskSecrets(error),
    ...(state === "succeeded" && (await resultOf(call, id))),
  };
}

export async function getDiscovery(call: Call, id: string): Promise<DiscoveryView> {
  const operation = await operationOf(call, id);
  await call.recordLook();
  return viewOf(call, operation);
}

/** Anyone may cancel their own. Someone else's takes what cancelling any operation takes. */
export async function cancelDiscovery(call: Call, id: string): Promise<OperationView> {
  if (call.caller.kind === "agent" || !isOwn(call, await operationOf(call, id))) return cancelOperation(call, id);
  await call.record();
  const { id: personId, name } = personOf(call);
  const cancelled = await call.services.operations.update(id, (stored, now) =>
    applyCancellation(stored, { id: personId, name }, now),
  );
  await call.workflows.wake(id);
  return operationViewOf(call, cancelled);
}

export const exportQuerySchema = z.strictObject({ format: exportFormatSchema.default("json") });

export async function exportDiscovery(call: Call, id: string, query: unknown): Promise<File> {
  const { state } = await operationOf(call, id);
  const { format } = parseArguments(exportQuerySchema, query);
  await call.record({ data: { format } });
  const report = state === "succeeded" ? await call.services.discoveries.report(id) : undefined;
  if (!report)
    throw new Problem(
      "NOT_FOUND",
      "This discovery has no report, or it is no longer kept.",
      "Discover the group again.",
    );
  const { type, write } = exporters[format];
  return new File([write(report)], `discovery-${id}.${exportExtensions[format]}`, { type });
}
