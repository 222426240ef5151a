// Runs and type-checks the code blocks of a document, in a project that has the package installed.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { projectRoot } from "../../local/stack/paths";
import { makeTempDirectory } from "./temp";

/** A document's fenced blocks, in order. `kind` is what follows the fence, such as `sh` or `sh install`. */
export function snippetsOf(document: string) {
  const text = readFileSync(join(projectRoot, document), "utf8");
  return [...text.matchAll(/^```(.*)\r?\n([\s\S]*?)^```/gm)].map(([, kind, code]) => ({ kind, code }));
}

/** A temporary project whose `countersign`, as an import and as a command, is this checkout's build. */
export async function makeConsumer() {
  const folder = await makeTempDirectory();
  await mkdir(join(folder, "node_modules/.bin"), { recursive: true });
  await symlink(projectRoot, join(folder, "node_modules/countersign"), "junction");
  const command = `#!/bin/sh\nexec '${process.execPath}' '${join(projectRoot, "dist/cli/main.js")}' "$@"\n`;
  await writeFile(join(folder, "node_modules/.bin/countersign"), command, { mode: 0o755 });
  await writeFile(join(folder, "package.json"), '{"type": "module"}');
  return folder;
}

/** Only what a user's terminal would have: no Countersign settings, and logins kept inside the folder. */
export function environmentOf(folder: string, env = {}) {
  const own = Object.entries(process.env).filter(([name]) => !/^(COUNTERSIGN_|NODE_ENV$)/.test(name));
  const PATH = [join(folder, "node_modules/.bin"), dirname(process.execPath), process.env.PATH].join(delimiter);
  return { ...Object.fromEntries(own), PATH, XDG_CONFIG_HOME: join(folder, "config"), ...env };
}

export function run(folder: string, [program, ...args]: string[], { env = {}, input = "" } = {}) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd: folder, env: environmentOf(folder, env), maxBuffer: 1 << 26 };
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** It stops at the first command that fails. */
export const runShell = (folder: string, code: string, env = {}) =>
  run(folder, ["bash", "-euo", "pipefail", "-c", code], { env });

export const runTypeScript = (folder: string, file: string, env = {}) =>
  run(folder, [process.execPath, "--import", import.meta.resolve("tsx"), file], { env });

/** The compiler's complaints about the folder's files, or "". */
export async function typeCheck(folder: string, files: string[], resolution: "nodenext" | "bundler") {
  const { code, stdout } = await run(folder, [
    ...[
      process.execPath,
      join(projectRoot, "node_modules/typescript-7/bin/tsc"),
      "--ignoreConfig",
      "--noEmit",
      "--strict",
    ],
    ...["--target", "es2022", "--lib", "es2022", "--moduleResolution", resolution],
    ...["--module", resolution === "bundler" ? "esnext" : resolution, "--skipDefaultLibCheck"],
    ...["--types", "node", "--typeRoots", join(projectRoot, "node_modules/@types"), ...files],
  ]);
  return code === 0 ? "" : stdout || `tsc ended with ${code}`;
}
