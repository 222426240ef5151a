import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import type { DurableFunctions, OpenEngine } from "../../local/host/durable";
import type { DurableSettings } from "../../local/host/host-json";
import { describe, messageOf } from "../../local/host/log";
import { engineAssembly } from "./dotnet";

// The engine guesses where it runs from names as common as CONTAINER_NAME.
const inherited = /^(AzureWebJobsStorage|PATH|HOME|TMPDIR|TEMP|TMP|SYSTEMROOT|USERPROFILE|DOTNET_\w+)$/i;

interface Call {
  id: number;
  name: string;
  input: string | null;
  /** Set for an activity. */
  instanceId: string | null;
}

/** host.json's settings, with shorter waits: for a message, and for the work of a killed host to be handed out again. */
function configurationFor(settings: DurableSettings): string {
  const storageProvider = {
    ...(settings.storageProvider as object),
    maxQueuePollingInterval: "00:00:00.200",
    // Each has a queue that is polled. Two are enough for two hosts to share the orchestrations.
    partitionCount: 2,
    // The shortest that the engine accepts.
    controlQueueVisibilityTimeout: "00:01:00",
    workItemQueueVisibilityTimeout: "00:00:10",
  };
  const durableTask = { ...settings, useAppLease: false, storageProvider };
  return JSON.stringify({ AzureWebJobs: { extensions: { durableTask } } });
}

function spawnEngine(dataDir: string) {
  if (!existsSync(engineAssembly)) throw new Error("The C# host is not built. 'npm run test:engine' builds it.");
  if (!process.env.AzureWebJobsStorage) throw new Error("AzureWebJobsStorage must hold Azurite's connection string.");
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
    FUNCTIONS_WORKER_RUNTIME: "node",
    // These two name the worker. Hosts on one machine must differ, and a restarted one takes its partitions back.
    WEBSITE_CURRENT_STAMPNAME: "test",
    RoleInstanceId: createHash("sha256").update(dataDir).digest("hex").slice(0, 16),
    DOTNET_EnableDiagnostics: "0",
    // Spinning threads and a second compilation pay off in a server, not in a short life on shared cores.
    DOTNET_ThreadPool_UnfairSemaphoreSpinLimit: "0",
    DOTNET_TC_CallCountThreshold: "FFFF",
    // The RPC endpoint is a host of its own, which would watch the working directory and log every request.
    DOTNET_hostBuilder__reloadConfigOnChange: "false",
    Logging__LogLevel__Default: "None",
  };
  // It ends itself when its standard input closes, so it cannot outlive this process.
  return spawn("dotnet", [engineAssembly], { env, stdio: ["pipe", "pipe", "inherit"] });
}

async function answer(functions: DurableFunctions, { id, name, input, instanceId }: Call) {
  try {
    const run = instanceId ? functions.runActivity(name, input, instanceId) : functions.runOrchestrator(name, input);
    return { id, json: await run };
  } catch (error) {
    return { id, error: messageOf(error), stack: describe(error) };
  }
}

export const openRealEngine: OpenEngine = async ({ functions, settings, dataDir }) => {
  const engine = spawnEngine(dataDir);
  const send = (message: object) => engine.stdin.write(`${JSON.stringify(message)}\n`);
  const exited = once(engine, "exit");
  let isStopping = false;
  void exited.then(([code, signal]) => {
    if (isStopping) return;
    console.error(`Microsoft's Durable engine ended unexpectedly (${signal ?? `exit code ${code}`}).`);
    process.exit(1);
  });

  let start: () => void;
  const started = new Promise<void>((resolve) => {
    start = resolve;
  });
  const clientBinding = await new Promise<string>((resolve) => {
    createInterface({ input: engine.stdout }).on("line", async (line) => {
      const message = JSON.parse(line);
      if (message.clientBinding) return resolve(message.clientBinding);
      await started;
      send(await answer(functions, message));
    });
    const { orchestrators, activities } = functions;
    send({ orchestrators, activities, configuration: configurationFor(settings) });
  });

  return {
    clientBinding,
    start,
    async stop() {
      isStopping = true;
      engine.kill("SIGTERM");
      await exited;
    },
  };
};
