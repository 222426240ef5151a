// `az` has no idempotency key, so the operations of one agent's one request are numbered, and a number makes an id.
// Racing runs work out the same id, and one insert settles it.
import { hasEnded } from "../../contract/operation";
import type { Grant } from "../../governance/decide";
import { digestOf } from "../../governance/digest";
import { fingerprintOf, operationIdOf, tenureOf } from "../../governance/operation/hashes";
import { currentStep, type Operation } from "../../governance/operation/record";
import type { Services } from "../../services";
import type { Call } from "../call";
import { follow } from "../execution/follow";
import { inSeconds, report } from "../execution/work";
import { createChange } from "../submit-change";
import type { RawChange } from "./admit";

/** `az` sends a request up to four times, and waits five minutes for each answer. */
const repeatSeconds = 1800;

export const wasSent = ({ timeline }: Operation) => timeline.some(({ event }) => event === "sending");

/**
 * The operation that this run of a request is about: the one that its client request id was given, else the
 * unfinished one, else a rejection that nobody has been told of, else a new one.
 */
export async function operationOfRun(
  call: Call,
  grant: Grant,
  { change, intent }: RawChange,
  clientRequestId: string | undefined,
): Promise<Operation> {
  const { operations, requestRuns } = call.services;
  const fingerprint = fingerprintOf(grant.connection.id, [change]);
  const request = digestOf([tenureOf(grant.agent), fingerprint]);
  // An agent's own idempotency keys are trimmed, so none of them starts with a space.
  const idOf = (run: number) => operationIdOf(grant.agent, ` ${request} ${run}`);
  const [first = 0, repeated] = await Promise.all([
    requestRuns.get(request),
    clientRequestId ? requestRuns.get(request, clientRequestId) : undefined,
  ]);
  const earlier = repeated === undefined ? undefined : await operations.get(idOf(repeated));
  if (earlier && wasSent(earlier) && (earlier.endedAt ?? inSeconds(0)) > inSeconds(-repeatSeconds)) return earlier;

  for (let run = first; ; run++) {
    const id = idOf(run);
    const stored = await operations.get(id);
    const operation = stored && (await upToDate(call, stored));
    if (operation && hasEnded(operation.state)) {
      await requestRuns.set(request, run + 1);
      if (operation.state === "rejected") return operation;
      continue;
    }
    call.note({ operationId: id });
    await Promise.all([call.record(), clientRequestId && requestRuns.set(request, run, clientRequestId)]);
    return operation ?? createChange(call, grant, [change], { ...intent, id, fingerprint, sentOnRerun: true });
  }
}

/** The caller may have seen Azure finish before the orchestration did, and now means a new request. */
async function upToDate({ services, workflows }: Call, stored: Operation): Promise<Operation> {
  const step = hasEnded(stored.state) ? undefined : currentStep(stored);
  const isPolled = step?.progress.phase === "following" && step.progress.poll !== undefined;
  const operation =
    step?.progress.phase === "following" && isPolled
      ? await follow({ services, operation: stored, step }, step.progress)
      : await unlessLapsed(services, stored);
  if (operation.state !== stored.state) await workflows.wake(stored.id);
  return operation;
}

export async function unlessLapsed(services: Services, operation: Operation): Promise<Operation> {
  const isLate = !hasEnded(operation.state) && inSeconds(0) >= operation.expiresAt;
  return isLate ? report({ services, operation }, { type: "expire" }) : operation;
}
