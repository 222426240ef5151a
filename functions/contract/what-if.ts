import { z } from "zod";
import { frozenSchema } from "./freeze";
import { problemBodySchema } from "./problem";

export const whatIfRequestSchema = z.strictObject({
  agent: z.string().max(100),
  tool: z.string().max(100),
  arguments: z.record(z.string(), z.unknown()).default({}).describe("As the agent would send them"),
});

export const whatIfSchema = z.object({
  verdict: z.enum(["allow", "ask", "refuse"]),
  effect: z.enum(["read", "write", "destructive", "secret"]),
  why: z.string(),
  refusal: problemBodySchema.optional().describe("What the agent would be told"),
  rules: z.array(z.string()).describe("The approval rules that match"),
  approval: z
    .object({
      required: z.number(),
      roles: z.array(z.object({ role: z.string(), required: z.number() })),
      ownerMayApprove: z.boolean(),
      mayBreakGlass: z.boolean(),
      expiresInSeconds: z.number(),
      notify: z.array(z.string()),
    })
    .optional(),
  frozen: frozenSchema.optional(),
  targets: z.array(
    z.object({
      resourceId: z.string(),
      tags: z.record(z.string(), z.string()).optional().describe("Absent when they were not read"),
    }),
  ),
  obstacle: problemBodySchema
    .optional()
    .describe("Why a real call would fail now although the grant permits it. Unread tags match every rule on tags"),
});
export type WhatIf = z.infer<typeof whatIfSchema>;
