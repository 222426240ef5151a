import type { Command } from "commander";
import type { ConfigurationReview, ConfigurationView } from "../../functions/contract/administration";
import { administratorClient } from "../administrator";
import { failure } from "../client/error";
import { fileOf, readConfigurationFile } from "../configuration-file";
import { addGatewayOptions, type GatewayOptions } from "../gateway";
import { examples, path, wholeNumber } from "../options";
import { diffOf, noteWidenings } from "../output/diff";
import { print } from "../output/print";
import { note, plainLines } from "../terminal";
import { addHistoryCommands, readVersion, versionNumber } from "./config-history";

interface ApplyOptions extends GatewayOptions {
  dryRun?: boolean;
  replaces?: number;
}

async function get(wanted: number | undefined, options: GatewayOptions): Promise<void> {
  const client = await administratorClient(options);
  const { version, configuration, deployedConnections } = wanted
    ? { ...(await readVersion(client, wanted)), deployedConnections: [] }
    : await client.request<ConfigurationView>("GET", "/v1/configuration");
  const file = fileOf(version, configuration);
  // Escapes would change the values when the file is read again.
  print(process.stdout.isTTY ? plainLines(file) : file);
  for (const { id } of deployedConnections)
    note(`Agents may also use the connection '${id}', which the deployment sets.`);
}

async function apply(name: string, options: ApplyOptions): Promise<void> {
  const file = await readConfigurationFile(name);
  const client = await administratorClient(options);
  const stored = await client.request<ConfigurationView>("GET", "/v1/configuration");
  const { version } = stored;
  // The gateway fills in the defaults, so that the diff shows only real changes.
  const { configuration, widenings } = await client
    .request<ConfigurationReview>("POST", "/v1/configuration/check", { version, configuration: file.value })
    .catch(file.explain);

  const diff = diffOf(stored.configuration, configuration);
  if (!diff) return note(`Version ${version} is the same, so there is nothing to change.`, "reset");
  print(diff);
  noteWidenings(widenings);

  const basedOn = options.replaces ?? file.basedOn ?? version;
  if (basedOn !== version) {
    throw failure(
      "CONFIGURATION_CHANGED",
      `${name} is based on version ${basedOn}, and the configuration is now at version ${version}.`,
      `Get it again and redo your edit. If the diff undoes nobody's work, add --replaces ${version}.`,
    );
  }
  if (options.dryRun) return note("This was a dry run. Nothing was changed.", "reset");
  const saved = await client.request<ConfigurationView>("PUT", "/v1/configuration", { version, configuration });
  note(`Saved as version ${saved.version}.`, "green");
}

export function addConfigCommand(program: Command): void {
  const config = program
    .command("config")
    .description("Read or replace the configuration, as an administrator.")
    .addHelpText(
      "after",
      examples(
        "config get > countersign.yaml",
        "config apply countersign.yaml --dry-run",
        "config diff 7",
        "config access 2027-01-31",
      ),
    );

  addGatewayOptions(config.command("get"), "administrator")
    .description("print it as YAML")
    .argument("[version]", "an earlier version", versionNumber)
    .action(get);
  addGatewayOptions(config.command("apply"), "administrator")
    .description("show how a file differs from it, and replace it")
    .argument("<file>", "the whole configuration as YAML; - is stdin", path)
    .option("--dry-run", "check the file and show the diff only")
    .option(
      "--replaces <version>",
      "refuse unless it is at this version (default: the one that the file names)",
      wholeNumber(0, 1e9),
    )
    .action(apply);
  addHistoryCommands(config);
}
