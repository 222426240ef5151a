// Every authenticated route but the tools', declared once for the router and for OpenAPI.

import { z } from "zod";
import { answerSchema } from "../../contract/answer";
import { auditRecordSchema } from "../../contract/audit";
import { connectionCheckSchema } from "../../contract/connection-check";
import { decisionRequestSchema, operationSummarySchema, operationViewSchema } from "../../contract/operation";
import { requirePerson } from "../../governance/callers";
import {
  configurationRequestSchema,
  getConfiguration,
  issueKey,
  keyRequestSchema,
  listKeys,
  revokeKey,
  saveConfiguration,
} from "../../operations/administration";
import { parseArguments } from "../../operations/arguments";
import type { Call } from "../../operations/call";
import { checkConnection, checkRequestSchema } from "../../operations/check-connection";
import { cancelOperation, decideOperation, getOperation } from "../../operations/follow-operation";
import { undoOperation, undoRequestSchema } from "../../operations/impact/undo";
import { auditQuerySchema, listOperations, operationsQuerySchema, searchAudit } from "../../operations/oversight";
import { changeSetRoutes } from "./change-set-routes";
import { complianceRoutes } from "./compliance-routes";
import { notificationRoutes } from "./notification-routes";
import { toolDefinitions } from "./tool-definitions";

export interface RouteInput {
  param(name: string): string;
  query: Record<string, string>;
  body(): Promise<unknown>;
}

export interface Route {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  /** Its name in the audit log and in OpenAPI. */
  action: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  status?: number;
  output?: z.ZodType;
  handle(call: Call, input: RouteInput): Promise<unknown>;
}

const waitQuerySchema = z.strictObject({
  wait: z.coerce.number().min(0).max(120).default(0).describe("Seconds to wait for its end"),
});

export const routes: Route[] = [
  {
    method: "GET",
    path: "/v1/tools",
    action: "list_tools",
    summary: "Function-calling definitions of the tools that this agent may use",
    handle: toolDefinitions,
  },
  {
    method: "GET",
    path: "/v1/operations/:id",
    action: "read_operation",
    summary: "One operation. With `wait`, it answers as soon as the operation has ended",
    query: waitQuerySchema,
    output: operationViewSchema,
    handle: (call, { param, query }) => getOperation(call, param("id"), parseArguments(waitQuerySchema, query).wait),
  },
  {
    method: "POST",
    path: "/v1/operations/:id/decisions",
    action: "decide",
    summary: "Approve or reject. Approvers only, through the portal",
    body: decisionRequestSchema,
    output: operationViewSchema,
    handle: (call, { param, body }) =>
      decideOperation(call, param("id"), async () => parseArguments(decisionRequestSchema, await body())),
  },
  {
    method: "POST",
    path: "/v1/operations/:id/cancel",
    action: "cancel",
    summary: "Withdraw an operation that is still waiting",
    output: operationViewSchema,
    handle: (call, { param }) => cancelOperation(call, param("id")),
  },
  {
    method: "POST",
    path: "/v1/operations/:id/undo",
    action: "undo",
    summary: "Ask for a tag change to be undone. The agent that made it, or admins and approvers through the portal",
    body: undoRequestSchema,
    status: 202,
    output: operationViewSchema,
    handle: (call, { param, body }) => undoOperation(call, param("id"), body),
  },
  {
    method: "GET",
    path: "/v1/operations",
    action: "list_operations",
    summary: "Open changes, oldest first, or ended ones, newest first. People only",
    query: operationsQuerySchema,
    output: answerSchema(z.array(operationSummarySchema)),
    handle: (call, { query }) => listOperations(call, query),
  },
  {
    method: "GET",
    path: "/v1/audit",
    action: "search_audit",
    summary: "The audit log, newest first. People only",
    query: auditQuerySchema,
    output: answerSchema(z.array(auditRecordSchema)),
    handle: (call, { query }) => searchAudit(call, query),
  },
  {
    method: "GET",
    path: "/v1/me",
    action: "read_account",
    summary: "The signed-in person and their roles",
    async handle(call) {
      const { person } = requirePerson(call.caller);
      await call.recordLook();
      return person;
    },
  },
  {
    method: "GET",
    path: "/v1/configuration",
    action: "read_configuration",
    summary: "The configuration and its version. Admins and auditors",
    handle: getConfiguration,
  },
  {
    method: "PUT",
    path: "/v1/configuration",
    action: "save_configuration",
    summary: "Replace the configuration. Admins only; widening access takes the portal or a named pipeline",
    body: configurationRequestSchema,
    handle: (call, { body }) => saveConfiguration(call, body),
  },
  {
    method: "POST",
    path: "/v1/connections/:id/check",
    action: "check_connection",
    summary: "Check a connection's tokens, subscriptions and permissions, changing nothing. Admins and named pipelines",
    body: checkRequestSchema,
    output: connectionCheckSchema,
    handle: (call, { param, body }) => checkConnection(call, param("id"), body),
  },
  {
    method: "GET",
    path: "/v1/agents/:agent/keys",
    action: "list_keys",
    summary: "An agent's keys, without their secrets. Admins and auditors",
    handle: (call, { param }) => listKeys(call, param("agent")),
  },
  {
    method: "POST",
    path: "/v1/agents/:agent/keys",
    action: "issue_key",
    summary: "Issue a key, which is shown only this once. Admins in the portal, and named pipelines",
    body: keyRequestSchema,
    status: 201,
    handle: (call, { param, body }) => issueKey(call, param("agent"), body),
  },
  {
    method: "DELETE",
    path: "/v1/agents/:agent/keys/:key",
    action: "revoke_key",
    summary: "Revoke a key. Admins and named pipelines",
    handle: (call, { param }) => revokeKey(call, param("agent"), param("key")),
  },
  ...notificationRoutes,
  ...changeSetRoutes,
  ...complianceRoutes,
];
