// Times a page of each kind of audit search at two sizes of the log, then an export and its verification.
import { mock } from "node:test";
import { verifyLines } from "../../cli/audit/verify";
import { createEvidence } from "../../functions/audit/evidence";
import { AuditWriter } from "../../functions/store/audit-writer";
import { Storage } from "../../functions/store/storage";
import { exported, read, trustOf } from "../support/audit";
import { startTestStack } from "../support/stack";

const recordsPerBlock = 250;
const dayMs = 86_400_000;
const searches = {
  newest: "",
  agent: "agent=agent-7",
  resource: "target=/vm-123-",
  nothing: "person=nobody",
};

const eventOf = (index) => ({
  kind: "call",
  actor: { kind: "agent", id: `agent-${index % 20}`, name: `Agent ${index % 20}` },
  action: "azure_get_resource",
  outcome: index % 50 === 0 ? "refused" : "allowed",
  callId: crypto.randomUUID(),
  connection: "main",
  effect: "read",
  target: `/subscriptions/${"0".repeat(36)}/resourceGroups/rg/providers/Microsoft.Compute/virtualMachines/vm-${index % 997}-a`,
});

/** Ending now, with `perDay` records on each day. */
async function seed(stack, count, perDay) {
  const storage = new Storage({ COUNTERSIGN_STORAGE_CONNECTION_STRING: stack.storageConnectionString });
  const [writer, now] = [new AuditWriter(storage), Date.now()];
  mock.timers.enable({ apis: ["Date"] });
  for (let first = 0; first < count; first += recordsPerBlock) {
    mock.timers.setTime(Math.round(now - ((count - first) / perDay) * dayMs));
    await Promise.all(Array.from({ length: recordsPerBlock }, (_, index) => writer.append(eventOf(first + index))));
  }
  mock.timers.reset();
  const { files, index } = createEvidence(storage, {});
  for (const day of (await files.days()).slice(0, -1)) await index.build(day);
}

async function timed(work) {
  const start = performance.now();
  return { result: await work(), ms: Math.round(performance.now() - start) };
}

const rows = [];
for (const [layout, perDay] of [
  ["all within minutes", 1e8],
  ["2,000 a day", 2000],
]) {
  for (const records of [20_000, 200_000]) {
    const stack = await startTestStack({ settings: { COUNTERSIGN_AUDIT_TIMER: "0 0 0 1 1 *" } });
    try {
      await seed(stack, records, perDay);
      const row = { layout, records };
      for (const [name, query] of Object.entries(searches)) {
        const times = [];
        for (let run = 0; run < 7; run++) times.push((await timed(() => read(stack, `/v1/audit?${query}`))).ms);
        row[name] = times.sort((left, right) => left - right)[3];
      }
      const { result: lines, ms } = await timed(() => exported(stack));
      const trust = trustOf(await read(stack, "/v1/receipt-keys"));
      const verified = await timed(() => verifyLines(lines, trust));
      if (verified.result.faults.length > 0) throw new Error(JSON.stringify(verified.result.faults));
      rows.push({ ...row, export: ms, verify: verified.ms });
    } finally {
      await stack.stop();
    }
  }
}
console.log("Milliseconds. A search is the median of 7 first pages.");
console.table(rows);
