import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:net";

export const loopback = "127.0.0.1";
export const urlOf = (port: number) => `http://${loopback}:${port}`;
export const wireUrlOf = ({ wire }: Ports) => `https://${loopback}:${wire}`;

// Below the range from which systems hand out ports, so a port stays free while its owner restarts.
const blocks = { first: 20_000, size: 16, count: 400 };

export interface Ports {
  api: number;
  portal: number;
  signIn: number;
  wire: number;
  /** Another free port at each call. */
  take(): number;
  release(): void;
}

async function listen(port: number): Promise<Server> {
  const server = createServer((socket) => socket.destroy()).listen(port, loopback);
  await once(server, "listening");
  return server;
}

/** Why the port cannot be used, if it cannot. */
function findObstacle(port: number): Promise<string | undefined> {
  return listen(port).then(
    (server) => once(server.close(), "close").then(() => undefined),
    (error: NodeJS.ErrnoException) =>
      error.code === "EADDRINUSE" ? "is already in use" : `cannot be opened (${error.code})`,
  );
}

/** Listening on a block's first port tells other stacks that the whole block is taken. */
async function claimBlock(): Promise<{ marker: Server; free: number[] }> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const first = blocks.first + blocks.size * randomInt(blocks.count);
    const marker = await listen(first).catch(() => undefined);
    if (!marker) continue;
    const free = Array.from({ length: blocks.size - 1 }, (_, index) => first + 1 + index);
    if (!(await Promise.all(free.map(findObstacle))).some(Boolean)) return { marker, free };
    marker.close();
  }
  throw new Error(`Could not find free ports on ${loopback}.`);
}

async function requireFree(port: number, purpose: string): Promise<number> {
  const obstacle = await findObstacle(port);
  if (!obstacle) return port;
  throw new Error(`Port ${port}, for ${purpose}, ${obstacle}. Choose another with --port, or --port 0 for free ones.`);
}

/** The API gets `port`, and the portal, sign-in and az endpoint the next three. With 0, all get free ports. */
export async function claimPorts(port: number, withPortal: boolean): Promise<Ports> {
  const chosen = port > 0 && {
    api: await requireFree(port, "the API"),
    portal: withPortal ? await requireFree(port + 1, "the portal") : port + 1,
    signIn: await requireFree(port + 2, "the demo sign-in"),
    wire: await requireFree(port + 3, "the az endpoint"),
  };
  const { marker, free } = await claimBlock();
  const take = () => {
    const next = free.shift();
    if (next === undefined) throw new Error(`A stack can use at most ${blocks.size - 1} ports.`);
    return next;
  };
  return {
    ...(chosen || { api: take(), portal: take(), signIn: take(), wire: take() }),
    take,
    release: () => marker.close(),
  };
}
