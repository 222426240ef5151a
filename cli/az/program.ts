import { execFile } from "node:child_process";
import { failure } from "../client/error";

const patienceMs = 5 * 60_000;

/** Variables such as AZURE_CLOUD_NAME outrank the profile, and could send the key to Microsoft's sign-in. */
const outranksProfile = (name: string) => /^(AZURE_|ARM_CLOUD_METADATA_URL$)/i.test(name);

/** az's own complaint, without the warnings that Python prints around it. */
function complaintIn(stderr: string): string {
  const lines = stderr.trim().split(/\r?\n/);
  const errors = lines.filter((line) => line.startsWith("ERROR: ") && !line.includes("Error loading command module"));
  return errors.at(-1)?.slice("ERROR: ".length) ?? lines.at(-1) ?? "";
}

/** What az prints. On Windows it is a batch file, which only a shell starts, so each argument must be a plain word. */
export function runAz(args: string[], variables: Record<string, string>, input = ""): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !outranksProfile(name));
  const options = { env: { ...Object.fromEntries(inherited), ...variables }, timeout: patienceMs };
  const [program, ...words] = process.platform === "win32" ? ["cmd.exe", "/d", "/c", "az", ...args] : ["az", ...args];
  return new Promise((resolve, reject) => {
    const child = execFile(program, words, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (error.code === "ENOENT") {
        return reject(failure("INVALID_SETUP", "The Azure CLI, az, is not on the PATH.", "Install it, and try again."));
      }
      const why = error.killed ? "It did not end in 5 minutes." : complaintIn(stderr) || error.message;
      reject(failure("BOOTSTRAP_FAILED", `\`az ${args[0]}\` failed. ${why}`, ""));
    });
    // When az ends without reading, the callback above has the reason.
    child.stdin?.on("error", () => {}).end(input);
  });
}
