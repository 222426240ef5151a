import { Problem } from "../../contract/problem";

/** Lets a read that the connection has no right to be handled as a value. Any other failure still throws. */
export function orForbidden<Value>(reading: Promise<Value>): Promise<Value | Problem> {
  return reading.catch((error: unknown) => {
    if (error instanceof Problem && ["AZURE_FORBIDDEN", "AZURE_DENY_ASSIGNMENT"].includes(error.code)) return error;
    throw error;
  });
}
