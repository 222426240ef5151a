// Sweeps an estate, and then one of ten times the size, each in a new app and with Resource Graph's quota lifted.
import { setTimeout as sleep } from "node:timers/promises";
import { startTestStack } from "../support/stack";
import { apiOf } from "./api";
import { gaugedHost, megabyte, readingsIn } from "./memory";
import { conclude, inform, judge } from "./verdict";

const largest = Number(process.argv[2] ?? 1_000_000);
const mostGrowth = 1.5;

async function peakOfSweeping(resources: number): Promise<number> {
  const stack = await startTestStack({ resources, host: gaugedHost() });
  try {
    const api = apiOf(stack.apiUrl, stack.people.admin);
    let sweep = await api("POST", "/v1/sweeps", { connection: "demo" });
    do {
      await sleep(2000);
      sweep = await api("GET", `/v1/sweeps/${sweep.id}`);
    } while (sweep.state === "running");
    if (sweep.state !== "succeeded" || sweep.totals.gaps > 0)
      throw new Error(`The sweep fell short: ${JSON.stringify(sweep.error ?? sweep.report.gaps)}`);
    await sleep(1000);

    const peak = Math.max(...readingsIn(stack.appLog()).map(({ peak }) => peak)) / megabyte;
    const seconds = (Date.parse(sweep.endedAt) - Date.parse(sweep.startedAt)) / 1000;
    const { rows, subscriptions } = sweep.totals;
    const work = `${rows} rows in ${subscriptions} subscriptions, ${seconds.toFixed(0)} s`;
    inform(`${resources} resources: ${work}, peak RSS ${peak.toFixed(0)} MB`);
    return peak;
  } finally {
    await stack.stop();
  }
}

const usual = await peakOfSweeping(largest / 10);
const growth = (await peakOfSweeping(largest)) / usual;
judge(growth <= mostGrowth, `Ten times the estate takes ${growth.toFixed(2)}x the memory; at most ${mostGrowth}x`);
conclude();
