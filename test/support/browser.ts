import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { describe } from "vitest";

// The headless shell renders as Chromium does, and opens a page for half the work.
const commands = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
];
const windowsRoots = [process.env.PROGRAMFILES, process.env["PROGRAMFILES(X86)"], process.env.LOCALAPPDATA];

function findChromium() {
  const { CHROMIUM_PATH, PATH = "" } = process.env;
  if (CHROMIUM_PATH && !existsSync(CHROMIUM_PATH)) throw new Error(`CHROMIUM_PATH does not exist: ${CHROMIUM_PATH}`);
  return [
    CHROMIUM_PATH,
    ...commands.flatMap((command) => PATH.split(delimiter).map((folder) => join(folder, command))),
    ...["Chromium", "Google Chrome", "Microsoft Edge"].map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`),
    ...["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"].flatMap((program) =>
      windowsRoots.map((root) => root && join(root, program)),
    ),
  ].find((path) => path && existsSync(path));
}

const executablePath = findChromium();

/** `describe`, skipped with the reason on a machine that has no browser. */
export function describeInBrowser(name: string, suite: () => void) {
  if (executablePath) return describe(name, suite);
  process.stderr.write(
    `Skipping "${name}": no Chromium, Chrome or Edge was found. Install one or set CHROMIUM_PATH.\n`,
  );
  return describe.skip(name, suite);
}

// Chromium heeds only the last such flag, so Playwright's own list is repeated. The last two each load a page per context.
const disabledFeatures = `AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades
  HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter PaintHolding SuppressFullscreenFromUnfocusedView
  ThirdPartyStoragePartitioning AvoidCorsURLLoaderRestartOnRedirect TcpPortRandomizationWin OptimizationHints
  NetworkTimeServiceQuerying AimEnabled PreconnectToSearch msForceBrowserSignIn
  msEdgeUpdateLaunchServicesPreferredVersion WebUIOmniboxPopup WebUIOmniboxAimPopup`.split(/\s+/);

export function launchBrowser() {
  return chromium.launch({
    executablePath,
    args: [
      `--disable-features=${disabledFeatures.join(",")}`,
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  });
}
