import type { Azure } from "../../azure/client";
import { logSourceOf } from "../../azure/logs";
import { malformed, type Reply } from "../../azure/reply";
import { pacerOf } from "../../azure/resource-graph/request";
import { Problem } from "../../contract/problem";
import { isObject } from "../../governance/json";
import { checkLogNames } from "../../governance/log-query/guard";
import { coveredBy, overlaps } from "../../governance/scopes";
import type { RawRead } from "./admit";
import { outlineOf } from "./answer-secrets";
import { type Relayed, relay } from "./relay";
import { confineGraphQuery } from "./resource-graph";

const maxBytes = 16 * 2 ** 20;
const container = /^\/subscriptions\/[^/]+(\/resourceGroups\/[^/]+)?$/i;

export interface Reading {
  azure: Azure;
  scopes: string[];
  /** What stands in for a link to a later page or to a result that is not ready. */
  relink(next: RawRead, kind: "page" | "poll"): Promise<string | undefined>;
  /** Whether Azure's refusal is an answer like any other, or is thrown. */
  relaysErrors: boolean;
}

/** Sends a read that has been permitted, and holds it and its answer to the scopes. */
export async function sendRead(read: RawRead, reading: Reading): Promise<Relayed> {
  const { azure, scopes } = reading;
  const { request, intent, confinement } = read;
  if (confinement?.kind === "logs")
    checkLogNames(confinement.query, (await logSourceOf(azure, intent.target)).catalogue);
  const isQuery = confinement?.kind === "resourceGraph";
  const body = isQuery ? confineGraphQuery(request.body, scopes) : request.body;

  let last: Reply | undefined;
  const pace = async (send: () => Promise<Reply>) => {
    last = undefined;
    last = await (isQuery ? pacerOf(azure).run("interactive", send, azure.agentId) : send());
    return last;
  };
  const reply = await azure.fetch({ ...request, body, pace, maxBytes }).catch((error) => {
    if (!last || !reading.relaysErrors) throw error;
    return last;
  });
  if (reply.status === 200 && reply.body === "" && request.method === "GET" && confinement)
    throw malformed("its body is empty");

  const isPartial = confinement?.kind === "rows" && !coveredBy(scopes)(intent.target);
  return relay(reply, {
    azure,
    service: request.service,
    relink: (kind, url) => reading.relink(followingOf(read, kind, url), kind),
    narrow: isPartial ? (json) => rowsWithin(json, scopes, intent.target) : read.isSecret ? outlineOf : undefined,
  });
}

const pathOf = (url: string) => url.replace(/\?.*/s, "").toLowerCase();

/** A link is followed with a GET, except that a query's next page is the same query again. */
function followingOf({ request, intent, confinement, isSecret }: RawRead, kind: "page" | "poll", url: string): RawRead {
  const isRepeat = kind === "page" && pathOf(url) === pathOf(request.url);
  const keepsConfinement = isRepeat || (confinement?.kind === "rows" && intent.filtered);
  return {
    request: isRepeat ? { ...request, url } : { service: request.service, method: "GET", url },
    intent,
    confinement: keepsConfinement ? confinement : undefined,
    isSecret,
  };
}

/** A group or subscription that the scopes reach into is listed too, as the way to them. */
function rowsWithin(json: unknown, scopes: string[], target: string): unknown {
  const rows = isObject(json) ? json.value : undefined;
  const hasId = (row: unknown): row is { id: string } =>
    isObject(row) && typeof row.id === "string" && row.id.startsWith("/");
  if (!Array.isArray(rows) || !rows.every(hasId)) {
    throw new Problem(
      "SCOPE_DENIED",
      `The agent's scopes reach only part of ${target}, and this answer is not a list that can be narrowed to them.`,
      "Send the request to one of the agent's scopes; describe_access lists them.",
    );
  }
  const isCovered = coveredBy(scopes);
  // Totals and the like beside the rows would speak of the whole.
  const links = Object.entries(json as object).filter(([name]) => /nextLink$/i.test(name));
  const value = rows.filter(({ id }) => isCovered(id) || (container.test(id) && overlaps(scopes, id)));
  return { value, ...Object.fromEntries(links) };
}
