// What the commands for an administrator share.
import type { Command } from "commander";
import { addGatewayOptions, type GatewayOptions, requireGateway } from "./gateway";
import { addFormatOption } from "./output/print";

export const administratorClient = async (options: GatewayOptions) =>
  (await requireGateway(options, "administrator")).client;

export const addReportOptions = (command: Command) => addGatewayOptions(addFormatOption(command), "administrator");
