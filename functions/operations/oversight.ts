// The lists that people read: open operations and history.
import pLimit from "p-limit";
import { z } from "zod";
import { type Answer, answerOf } from "../contract/answer";
import { hasEnded, type OperationSummary, stateSchema } from "../contract/operation";
import { roles } from "../contract/person";
import { requireRole } from "../governance/callers";
import type { Services } from "../services";
import { historyKeyOf, type OpenEntry } from "../store/operation-index";
import { paging } from "../tools/arguments";
import { parseArguments } from "./arguments";
import type { Call } from "./call";
import { summaryOf } from "./view";

export const pagingInQuery = {
  ...paging,
  limit: z.preprocess((text) => (text === undefined ? text : Number(text)), paging.limit),
};

export const operationsQuerySchema = z.strictObject({
  view: z.enum(["open", "ended"]).default("open"),
  state: stateSchema.optional(),
  agent: z.string().trim().toLowerCase().max(100).optional(),
  ...pagingInQuery,
});
type OperationsQuery = z.output<typeof operationsQuerySchema>;

/** Checks the person, records the look, and pages with a cursor that is bound to them and their query. */
export async function listFor<Schema extends z.ZodObject<typeof pagingInQuery>, Row, Position>(
  call: Call,
  schema: Schema,
  input: unknown,
  read: (query: z.output<Schema>, from?: Position) => Promise<{ rows: Row[]; next?: Position }>,
): Promise<Answer<Row[]>> {
  const { person } = requireRole(call.caller, roles);
  const query = parseArguments(schema, input);
  const { cursor, limit, ...filters } = query;
  call.note({ data: filters });
  await (cursor ? call.record() : call.recordLook());

  const { cursors } = call.services;
  const binding = [person.id, filters];
  const { rows, next } = await read(query, await cursors.open<Position>(binding, cursor));
  return answerOf(rows, { cursor: await cursors.seal(binding, next) });
}

export function listOperations(call: Call, input: unknown): Promise<Answer<OperationSummary[]>> {
  return listFor(call, operationsQuerySchema, input, (query, after?: string) =>
    (query.view === "open" ? openOperations : endedOperations)(call.services, query, after),
  );
}

const openKeyOf = ({ createdAt, id }: OpenEntry) => `${createdAt} ${id}`;

async function openOperations({ index, operations }: Services, { limit, state, agent }: OperationsQuery, after = "") {
  const entries = (await index.listOpen(agent))
    .filter((entry) => entry.kind === "change" && openKeyOf(entry) > after)
    .sort((left, right) => (openKeyOf(left) < openKeyOf(right) ? -1 : 1));
  const page = entries.slice(0, limit);
  const rows = (await pLimit(16).map(page, ({ id }) => operations.get(id)))
    .flatMap((operation) => (operation && !hasEnded(operation.state) ? [summaryOf(operation)] : []))
    .filter((row) => !state || row.state === state);
  const last = page.at(-1);
  return { rows, next: last && entries.length > limit ? openKeyOf(last) : undefined };
}

async function endedOperations({ index }: Services, { limit, state, agent }: OperationsQuery, after?: string) {
  const found = await index.listHistory({ state, agent, after, limit: limit + 1 });
  const rows = found.slice(0, limit);
  const last = rows.at(-1);
  return { rows, next: last && found.length > limit ? historyKeyOf(last) : undefined };
}
