import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { moduleOptions } from "../../scripts/build/bundle";
import { projectDir, quietDotnet, realEngineHost } from "./dotnet";

export default function buildEngineHost(): void {
  const entryPoints = [join(import.meta.dirname, "host.ts")];
  buildSync({ ...moduleOptions, entryPoints, outfile: realEngineHost.module, bundle: true, platform: "node" });

  const args = ["build", projectDir, "--configuration", "Release", "--disable-build-servers", "--verbosity", "quiet"];
  const { error, status, stdout, stderr } = spawnSync("dotnet", args, {
    env: { ...process.env, ...quietDotnet },
    encoding: "utf8",
  });
  if (error) {
    throw new Error(`The tests on Microsoft's Durable engine need the .NET 10 SDK on the PATH (${error.message}).`);
  }
  if (status !== 0) throw new Error(`Could not build ${projectDir}, which needs the .NET 10 SDK.\n${stdout}${stderr}`);
}
