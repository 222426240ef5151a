import { join } from "node:path";

// This file and the bundle that contains it (dist/cli/main.js) are both two folders below the root.
export const projectRoot = join(import.meta.dirname, "../..");

export const built = {
  host: join(projectRoot, "dist/local/host.js"),
  tether: join(projectRoot, "dist/local/tether.cjs"),
  store: join(projectRoot, "dist/local/azurite.cjs"),
  portal: join(projectRoot, "dist/portal/portal/server.js"),
};
