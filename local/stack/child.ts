import { type ChildProcess, fork } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { built } from "./paths";
import { loopback } from "./ports";

const startPatienceMs = 120_000;
const stopPatienceMs = 30_000;

// A list of what is passed on, so that no proxy, Azure credential or Countersign setting of the user's reaches a child.
const inherited = /^(PATH|HOME|LANG|LC_ALL|TZ|TMPDIR|TEMP|TMP|SYSTEMROOT|USERPROFILE|APPDATA|LOCALAPPDATA)$/i;

/** For programs that do not watch their parent by themselves. With `--import`, Node would scan each for its exports. */
export const tethered = ["--require", built.tether];

export interface Program {
  /** As the subject of a sentence. */
  name: string;
  module: string;
  args?: string[];
  execArgv?: string[];
  env: Record<string, string>;
  logFile: string;
  /** It is ready once this port accepts connections. Without one, it says so in a message. */
  readyPort?: number;
}

export interface Child {
  pid?: number;
  /** Resolves when the process has ended: with the reason, unless it was asked to stop. */
  ended: Promise<Error | undefined>;
  stop(): Promise<void>;
  kill(): void;
}

function spawnProgram({ module, args = [], execArgv = [], env, logFile }: Program): ChildProcess {
  const log = openSync(logFile, "a", 0o600);
  try {
    return fork(module, args, {
      execArgv,
      env: { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))), ...env },
      stdio: ["ignore", log, log, "ipc"],
      // Out of the terminal's process group, so that Ctrl-C reaches only the parent, which stops the parts in order.
      detached: true,
    });
  } finally {
    closeSync(log);
  }
}

function accepts(port: number): Promise<boolean> {
  const socket = connect(port, loopback);
  return new Promise<boolean>((resolve) => {
    socket.once("connect", () => resolve(true)).once("error", () => resolve(false));
  }).finally(() => socket.destroy());
}

/** Closing the IPC channel is the request to stop, so a child does the same when its parent is killed. */
export async function startChild(program: Program, signal: AbortSignal): Promise<Child> {
  signal.throwIfAborted();
  const { name, logFile, readyPort } = program;
  const child = spawnProgram(program);
  let askedToStop = false;
  let saidReady = false;
  let fault: Error | undefined;

  child.on("message", (message: { type?: string }) => {
    saidReady ||= message.type === "ready";
  });
  const ended = new Promise<string>((resolve) => {
    child.once("exit", (code, killedBy) => resolve(killedBy ?? `exit code ${code}`));
    child.on("error", (error) => resolve(error.message));
  }).then((how) => {
    if (!askedToStop) fault = new Error(`${name} stopped unexpectedly (${how}). Its log is ${logFile}`);
    return fault;
  });
  const kill = () => void child.kill("SIGKILL");

  async function stop(): Promise<void> {
    askedToStop = true;
    if (child.connected) child.disconnect();
    const lastResort = setTimeout(kill, stopPatienceMs);
    await ended;
    clearTimeout(lastResort);
  }

  const deadline = Date.now() + startPatienceMs;
  try {
    while (!(readyPort ? await accepts(readyPort) : saidReady)) {
      if (fault) throw fault;
      if (Date.now() > deadline) throw new Error(`${name} did not become ready. Its log is ${logFile}`);
      await sleep(20);
      signal.throwIfAborted();
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { pid: child.pid, ended, stop, kill };
}
