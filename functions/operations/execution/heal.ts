import pLimit from "p-limit";
import { logFault } from "../../faults";
import { announceOperation } from "../../notifications/announce";
import type { Services } from "../../services";
import type { OpenEntry } from "../../store/operation-index";
import type { Workflows } from "../call";
import { nextLookAt } from "../read-operations";
import { inSeconds } from "./work";

/** A healthy orchestration acts within this of being due. */
const graceSeconds = 3;
/** An entry is made just before its operation is stored. One still without it after this never got that far. */
const orphanSeconds = 600;
/** Each costs a read. With more open than this, they take turns. */
const entriesPerTurn = 2000;

/** Wakes, or starts again, the orchestration of every operation that is overdue: a start or an event was lost. */
export async function heal(services: Services, workflows: Workflows): Promise<void> {
  const { index, operations } = services;
  const healOne = async (entry: OpenEntry) => {
    const { id, createdAt } = entry;
    const operation = await operations.get(id);
    if (operation && nextLookAt(services, operation) < inSeconds(-graceSeconds)) await workflows.wake(id);
    // This is also when reminders fall due.
    if (operation?.state === "pending_approval") await announceOperation(services, operation);
    if (!operation && createdAt < inSeconds(-orphanSeconds)) await index.removeEntry(entry);
  };
  await pLimit(8).map(await index.nextOpen(entriesPerTurn), (entry) =>
    healOne(entry).catch((error) => logFault(`Healing ${entry.id}`, error)),
  );
}
