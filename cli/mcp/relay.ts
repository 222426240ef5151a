import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { forward, type Target } from "./forward";
import { errorOf, type Id, type Message } from "./messages";

/** How long answers that are on their way are waited for once stdin has closed. */
const partingMs = 1500;

function write(line: string | Buffer): void {
  // One write, without copying a large answer to add its line end.
  process.stdout.cork();
  process.stdout.write(line);
  process.stdout.write("\n");
  process.stdout.uncork();
}

function parse(line: string): Message | undefined {
  try {
    const message: unknown = JSON.parse(line);
    if (typeof message === "object" && message !== null && !Array.isArray(message)) return message;
    write(errorOf(null, -32600, "Send one JSON-RPC message on each line."));
  } catch {
    write(errorOf(null, -32700, "This line is not valid JSON."));
  }
  return undefined;
}

/** Passes each request on stdin to the gateway, and its answer to stdout, until stdin closes or `stop` is aborted. */
export async function relay(target: Target, stop: AbortSignal): Promise<void> {
  const underWay = new Map<AbortController, { id: Id; answered: Promise<void> }>();

  function receive(line: string): void {
    const message = line.trim() === "" ? undefined : parse(line);
    if (message?.method === "notifications/cancelled") {
      for (const [request, { id }] of underWay) if (id === message.params?.requestId) request.abort();
    }
    // The gateway keeps no session and asks nothing, so it has no use for notifications or responses.
    if (message?.id === undefined || message.method === undefined) return;
    const request = new AbortController();
    const answered = forward(target, message, line, request.signal).then((answer) => {
      underWay.delete(request);
      if (!request.signal.aborted) write(answer);
    });
    underWay.set(request, { id: message.id, answered });
  }

  const lines = createInterface({ input: process.stdin, signal: stop }).on("line", receive);
  await once(lines, "close");
  process.stdin.destroy();
  if (underWay.size > 0 && !stop.aborted) {
    const patience = target.gateway().then(() => sleep(partingMs, undefined, { ref: false, signal: stop }));
    await Promise.race([
      Promise.all([...underWay.values()].map(({ answered }) => answered)),
      patience.catch(() => sleep(0)),
    ]);
  }
  for (const request of underWay.keys()) request.abort();
}
