import { z } from "zod";

const reason = z.string().optional();

/** A window in which the changes that a rule matches are barred: between two times, or for a while from each cron time. */
export const freezeSchema = z.union([
  z.object({ from: z.string(), to: z.string(), reason }),
  z.object({ cron: z.string(), minutes: z.number(), timeZone: z.string(), reason }),
]);
export type Freeze = z.infer<typeof freezeSchema>;

/** `orLater` is for windows that follow each other further than was looked. */
export const frozenSchema = z.object({ until: z.string(), orLater: z.boolean().optional(), reason });
export type Frozen = z.infer<typeof frozenSchema>;
