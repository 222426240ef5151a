import { join } from "node:path";
import { projectRoot } from "../../local/stack/paths";

export const projectDir = join(projectRoot, "test/engine/webjobs");
/** host.ts, bundled, since it is started many times. */
export const realEngineHost = { module: join(projectRoot, "dist/engine/host.js") };
export const engineAssembly = join(projectDir, "bin/Release/net10.0/EngineHost.dll");

export const quietDotnet = {
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1",
  DOTNET_GENERATE_ASPNET_CERTIFICATE: "0",
  DOTNET_NOLOGO: "1",
};
