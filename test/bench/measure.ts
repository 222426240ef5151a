// Runs the benchmarks named as arguments, and sends their results to main.ts.
import { benchmarks } from "./benchmarks";

for (const name of process.argv.slice(2)) {
  console.error(`Running ${name}`);
  const results = await benchmarks[name].run().catch((error: Error) => {
    console.error(error);
    return [
      { name, value: null, unit: "", target: null, met: false, detail: `Failed: ${error.message.slice(0, 200)}` },
    ];
  });
  await new Promise((sent) => process.send?.(results, sent));
}
// Idle keep-alive sockets would hold it open.
process.exit();
