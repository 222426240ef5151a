// Runs the benchmarks named as arguments, and sends their results to main.ts.
import { benchmarks } from "./benchmarks";

// Each stack stops in turn when this process is gone.
process.once("disconnect", () => process.exit(1));

for (const name of process.argv.slice(2)) {
  console.error(`Running ${name}`);
  const results = await benchmarks[name].run().catch((error: Error) => {
    console.error(error);
    return [
      { name, value: null, unit: "", target: null, met: false, detail: `Failed: ${error.message.slice(0, 200)}` },
    ];
  });
  for (const { name, value, unit, detail = "" } of results) console.error(`  ${name}: ${value} ${unit} ${detail}`);
  await new Promise((sent) => process.send?.(results, sent));
}
// Idle keep-alive sockets would hold it open.
process.exit();
