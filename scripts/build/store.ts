import type { Plugin } from "esbuild";
import { bundle, functionsBundleOptions } from "./bundle";

/** Azurite loads its SQL store and its telemetry at every start. The stack uses neither, and they are half of its code. */
const withoutUnusedParts: Plugin = {
  name: "without-unused-parts",
  setup: ({ onLoad }) => onLoad({ filter: /[\\/](SqlBlobServer|applicationinsights)\.js$/ }, () => ({ contents: "" })),
};

/** Bundled because a lockfile does not travel with a package, and Azurite's newest dependencies need a newer Node. */
export const store = bundle({
  inputs: ["local/stack/tether.ts"],
  entries: {
    "dist/local/azurite.cjs": "azurite/dist/src/azurite.js",
    "dist/local/tether.cjs": "local/stack/tether.ts",
  },
  options: { ...functionsBundleOptions, keepNames: true, plugins: [withoutUnusedParts] },
});
