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

export interface Run {
  clientRequestId?: string;
  /** Whether running the command again would send the same request. If not, it is carried out once it is approved. */
  canRerun: boolean;
}

export const wasSent = ({ timeline }: Operation) => timeline.some(({ event }) => event === "sending");

/**
 * The operation that this run of a request is about: the one that its client request id was given, else the
 * unfinished one, else a rejection that nobody has been told of, else a new one.
 */
export async function operationOfRun(
  call: Call,
  grant: Grant,
  { change, intent }: RawChange,
  { clientRequestId, canRerun }: Run,
): Promise<Operation> {
  const { operations, requestRuns } = call.services;
  const fingerprint = fingerprintOf(grant.connection.id, [change]);
  const request = digestOf([tenureOf(grant.agent), fingerprint]);
  // An agent's own idempotency keys are trimmed, so none of them starts with a space.
  const idOf = (run: number) => operationIdOf(grant.agent, ` ${request} ${run}`);

  let run = (await requestRuns.get(request)) ?? 0;
  let operation = await upToDate(call, idOf(run));
  while (operation && hasEnded(operation.state) && operation.state !== "rejected") {
    await requestRuns.set(request, ++run);
    operation = await upToDate(call, idOf(run));
  }
  // Asked only now: had the first of two racing copies ended since an earlier look, this one would be sent as well.
  const repeated = clientRequestId ? await requestRuns.get(request, clientRequestId) : undefined;
  const earlier = repeated === undefined ? undefined : await operations.get(idOf(repeated));
  if (earlier && wasSent(earlier) && (earlier.endedAt ?? inSeconds(0)) > inSeconds(-repeatSeconds)) return earlier;
  if (operation?.state === "rejected") {
    await requestRuns.set(request, run + 1);
    return operation;
  }

  const id = idOf(run);
  call.note({ operationId: id });
  await Promise.all([
    call.record(),
    clientRequestId && requestRuns.set(request, run, clientRequestId),
    // Retention goes by the row's age, and must not take it from under a new operation.
    !operation && run > 0 && requestRuns.set(request, run),
  ]);
  return operation ?? createChange(call, grant, [change], { ...intent, id, fingerprint, sentOnRerun: canRerun });
}

/** The caller may have seen Azure finish before the orchestration did, and now means a new request. */
async function upToDate({ services, workflows }: Call, id: string): Promise<Operation | undefined> {
  const stored = await services.operations.get(id);
  if (!stored) return undefined;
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
