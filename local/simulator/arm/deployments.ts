import { entriesBelow } from "../estate/estate";
import { idOf, isWithin } from "../estate/ids";
import { isObject, type Row } from "../estate/row";
import { notSimulated, Refusal, type Reply } from "../wire/reply";
import { type Call, type Route, resourcesApi } from "./call";
import { removeNow } from "./deletions";
import { authorize, requireParent } from "./guards";
import { attempt, mutate, newOperation, type Outcome } from "./mutation";
import { hasEnded, polled, pollingUrl, retryAfter } from "./polling";
import { resourceView } from "./resources";
import { type Plan, planOf } from "./templates";
import { writtenRow } from "./written-row";

const type = "Microsoft.Resources/deployments";

/** The caller needs the right to write each resource, as if it had asked for them one by one. */
function validated(call: Call): Plan {
  const { parent } = call.target;
  if (parent?.level !== "group") throw notSimulated("deployments to anything but a resource group");
  requireParent(call);
  const plan = planOf(call, parent);
  for (const { target, body } of plan.resources) {
    authorize(call, `${target.type}/write`, target);
    writtenRow({ ...call, target }, body);
  }
  return plan;
}

function deploymentRow({ target, correlationId }: Call, { isComplete }: Plan, properties: object): Row {
  const common = { mode: isComplete ? "Complete" : "Incremental", timestamp: new Date().toISOString(), correlationId };
  return { id: target.id, name: target.name, type: type.toLowerCase(), properties: { ...common, ...properties } };
}

const idsOf = ({ resources }: Plan) => resources.map(({ target }) => ({ id: target.id }));

function validate(call: Call): Outcome {
  const plan = validated(call);
  const row = deploymentRow(call, plan, { provisioningState: "Succeeded", validatedResources: idsOf(plan) });
  return { reply: { body: resourceView(row) }, applied: false };
}

/** The error of a step that Azure refuses. The other steps go ahead. */
function failureOf(step: () => Reply): unknown[] {
  try {
    step();
    return [];
  } catch (error) {
    if (error instanceof Refusal && isObject(error.body)) return [error.body.error];
    throw error;
  }
}

function carryOut(call: Call, { resources, isComplete }: Plan): unknown[] {
  const { estate } = call.azure;
  const failures = resources.flatMap(({ target, body }) => {
    const inner = { ...call, target };
    return failureOf(() =>
      attempt(inner, `${target.type}/write`, () => {
        requireParent(inner);
        estate.put([writtenRow(inner, body)]);
        return { reply: {}, applied: true };
      }),
    );
  });
  if (!isComplete || failures.length > 0) return failures;
  const omitted = entriesBelow(estate.tracked(call.target.subscriptionId), call.target.parent?.key ?? "").filter(
    ({ key }) => !resources.some(({ target }) => isWithin(key, target.key) || isWithin(target.key, key)),
  );
  for (const { row } of omitted) {
    const inner = { ...call, target: idOf(row) };
    // What is locked stays, and the deployment still succeeds.
    failureOf(() => mutate(inner, `${inner.target.type}/delete`, () => removeNow(inner, row)));
  }
  return [];
}

function deploy(call: Call): Outcome {
  const plan = validated(call);
  const details = call.operationFault?.error ? [] : carryOut(call, plan);
  const failure = { code: "DeploymentFailed", message: "At least one resource deployment operation failed.", details };
  const started = newOperation(call, details.length > 0 ? failure : undefined);
  const operation = { ...started, meanwhile: { provisioningState: "Running" } };
  const { error, outcome, id } = operation;
  const result = error ? { error } : { outputs: plan.outputs, outputResources: idsOf(plan) };
  const status = call.azure.estate.get(call.target.key) ? 200 : 201;
  call.azure.estate.put([deploymentRow(call, plan, { provisioningState: outcome, ...result })]);
  const url = pollingUrl(call, `${encodeURI(call.target.id)}/operationStatuses/${id}`);
  const body = resourceView(deploymentRow(call, plan, { provisioningState: "Accepted" }));
  const headers = { "azure-asyncoperation": url, ...retryAfter(operation) };
  return { reply: { status, headers, body }, applied: true, operation };
}

function statusOf(call: Call): Reply {
  const operation = polled(call, `${type}/operationstatuses/read`);
  if (hasEnded(operation)) return { body: { status: operation.outcome, error: operation.error } };
  return { headers: retryAfter(operation), body: { status: "Running" } };
}

const route = (method: Route["method"], ending: string, handle: Route["handle"]): Route => ({
  method,
  on: [type],
  ending,
  versionsOf: resourcesApi,
  handle,
});

export const deploymentRoutes: Route[] = [
  route("POST", "/validate", (call) => attempt(call, `${type}/validate/action`, () => validate(call))),
  route("PUT", "", (call) => attempt(call, `${type}/write`, () => deploy(call))),
  route("GET", "/operationStatuses/:id", statusOf),
];
