import { z } from "zod";

/** One mistake in a request. */
export const faultSchema = z.object({
  path: z.array(z.string()),
  message: z.string(),
  unknown: z.array(z.string()).optional().describe("Keys that do not belong at this path"),
});
export type Fault = z.infer<typeof faultSchema>;

export const describeFault = ({ path, message }: Fault, whole: string) => `${path.join(".") || whole}: ${message}`;

/** The faults at or below a path, with their own paths counted from there. */
export function faultsUnder(faults: Fault[], path: string[]): Fault[] {
  return faults
    .filter((fault) => path.every((step, index) => fault.path[index] === step))
    .map((fault) => ({ ...fault, path: fault.path.slice(path.length) }));
}
