/** Prints one requirement, and makes the process fail if it was not met. */
export function judge(isMet: boolean, text: string): void {
  if (!isMet) process.exitCode = 1;
  console.log(`${isMet ? "ok    " : "MISSED"}  ${text}`);
}

export const inform = (text: string) => console.log(`        ${text}`);

export const conclude = () => console.log(`\nVerdict: ${process.exitCode ? "FAILED" : "PASSED"}`);
