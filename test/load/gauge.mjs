// Loaded into the app's process, where it prints what the process holds. With --expose-gc, the heap is what is live.
const everyMs = globalThis.gc ? 5000 : 250;

setInterval(() => {
  globalThis.gc?.();
  const { rss, heapUsed, external } = process.memoryUsage();
  const peak = process.resourceUsage().maxRSS * 1024;
  console.log(`gauge ${JSON.stringify({ at: Date.now(), rss, heap: heapUsed + external, peak })}`);
}, everyMs).unref();
