// Loaded into the app's process, with --expose-gc, where it prints what the process holds.
setInterval(() => {
  globalThis.gc();
  // Buffers that one collection finds dead are counted as external until the next begins.
  globalThis.gc({ type: "minor" });
  const { rss, heapUsed, external } = process.memoryUsage();
  console.log(`gauge ${JSON.stringify({ at: Date.now(), pid: process.pid, rss, heap: heapUsed + external })}`);
}, 5000).unref();
