// Runs sets of 100 and 1,000 tag changes, and checks that time grows linearly and each is answered in time.
// With `quotas` the simulator keeps Azure's budgets, and no request may be throttled.
import { randomUUID } from "node:crypto";
import { baseEstate, vm } from "../e2e/estate";
import { startTestStack } from "../support/stack";

const allowedGrowth = 1.25;
const answerSeconds = 10;

async function send(url, method, body?, token?) {
  const reply = await fetch(url, { method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(`${url} answered ${await reply.text()}`);
  return reply.json();
}

async function timeSet(stack, size) {
  const machines = Array.from({ length: size }, () => vm());
  await send(`${stack.simulatorUrl}/resources`, "PUT", machines);
  await send(`${stack.simulatorUrl}/requests`, "DELETE");
  const changes = machines.map(({ id }) => ({ action: "tag", resourceId: id, tags: { owner: "payments" } }));
  const person = stack.people.approver1;

  const start = performance.now();
  let set = await send(`${stack.apiUrl}/v1/change-sets`, "POST", { changes, idempotencyKey: randomUUID() }, person);
  const submitSeconds = (performance.now() - start) / 1000;
  const url = `${stack.apiUrl}/v1/operations/${set.id}`;
  await send(`${url}/decisions`, "POST", { decision: "approve", requestHash: set.requestHash }, person);
  while (!set.endedAt) set = await send(`${url}?wait=60`, "GET", undefined, person);
  if (set.state !== "succeeded") throw new Error(`The set ended as ${set.state}. ${set.error?.detail}`);

  const requests = (await send(`${stack.simulatorUrl}/requests`, "GET")).filter(({ service }) => service === "arm");
  return {
    size,
    submitSeconds,
    runSeconds: (Date.parse(set.endedAt) - Date.parse(set.approval.decisions[0].at)) / 1000,
    requests: requests.length,
    throttled: requests.filter(({ status }) => status === 429).length,
  };
}

export async function benchChangeSet({ quotas = false } = {}) {
  const stack = await startTestStack({ estate: baseEstate, quotas });
  try {
    // The first set pays for compiling the code, which would flatter the second.
    await timeSet(stack, 50);
    const [small, large] = [await timeSet(stack, 100), await timeSet(stack, 1000)];
    const growth = large.runSeconds / large.size / (small.runSeconds / small.size);
    const isPaced = quotas ? small.throttled + large.throttled === 0 : growth <= allowedGrowth;
    return { small, large, growth, ok: isPaced && large.submitSeconds <= answerSeconds };
  } finally {
    await stack.stop();
  }
}
