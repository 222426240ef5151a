import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { keptCertificate } from "../simulator/wire/certificate";
import type { Lifetime } from "./lifetime";
import { loopback, type Ports } from "./ports";

/**
 * Serves the app over TLS as well, which az insists on even for loopback. Bytes pass through unread, so the app sees each
 * request as it was written. Returns the file that clients must trust.
 */
export async function startWireFront(certificateDir: string, ports: Ports, lifetime: Lifetime): Promise<string> {
  const { caFile, ...certificate } = await keptCertificate(certificateDir);
  const server = createServer(certificate, (client) => {
    // When either side fails, both are closed, and that is all that a client needs to hear.
    pipeline(client, connect({ port: ports.api, host: loopback, noDelay: true }), client, () => {});
  });
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.setNoDelay().once("close", () => sockets.delete(socket)));
  });
  await once(server.listen(ports.wire, loopback), "listening");
  lifetime.onStop("app", async () => {
    const closed = once(server.close(), "close");
    for (const socket of sockets) socket.destroy();
    await closed;
  });
  return caFile;
}
