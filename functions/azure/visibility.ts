// Resource Manager leaves out of a list what the caller may not read, and does not say so.
import { z } from "zod";
import type { Gap } from "../contract/answer";
import { Problem } from "../contract/problem";
import { pathOf } from "../governance/resource-id";
import { type Azure, withQuery } from "./client";
import { cachedMetadata } from "./metadata-cache";
import { pageOf, readAllRows } from "./paging";
import { askForReader } from "./roles";

const maxScopesChecked = 20;

const patterns = z.array(z.string()).nullish();
export const permissionPage = pageOf(z.object({ actions: patterns, notActions: patterns }));
type Permission = z.output<typeof permissionPage>["value"][number];

export const permissionsAt = cachedMetadata(60, (azure, scope) => {
  const url = withQuery(`${pathOf(scope)}/providers/Microsoft.Authorization/permissions`, {
    "api-version": "2022-04-01",
  });
  return readAllRows(azure, { url, page: permissionPage, keyOf: (row) => JSON.stringify(row) });
});

function matches(pattern: string, action: string): boolean {
  const parts = pattern.split("*").map((part) => part.replace(/[^\w/]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`, "i").test(action);
}

export function allows(permissions: Permission[], action: string): boolean {
  const anyMatch = (list?: string[] | null) => (list ?? []).some((pattern) => matches(pattern, action));
  return permissions.some(({ actions, notActions }) => anyMatch(actions) && !anyMatch(notActions));
}

/** A gap for each scope where the connection is not known to hold `action`, so a list may be missing rows. */
export async function visibilityGaps(
  azure: Azure,
  scopes: string[],
  action: string,
  { fresh = false } = {},
): Promise<Gap[]> {
  const hint = askForReader;
  const gaps: Gap[] = [];
  const unknown = (detail: string, remedy = hint) => [...gaps, { code: "VISIBILITY_UNKNOWN", detail, hint: remedy }];
  // One at a time and only so many, since every agent on the connection shares its read budget.
  for (const [index, scope] of scopes.entries()) {
    if (index === maxScopesChecked) {
      return unknown(
        `The connection's rights were checked on only ${index} of ${scopes.length} scopes.`,
        "List one group at a time.",
      );
    }
    try {
      if (allows(await permissionsAt(azure, scope, { fresh }), action)) continue;
      const detail = `The connection lacks ${action} on ${scope}, and Azure silently leaves out what it may not read.`;
      gaps.push({ code: "VISIBILITY_LIMITED", detail, hint });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return unknown(
        `Whether the connection can see everything in ${scope} could not be confirmed. ${error.message}`,
        error.body.hint,
      );
    }
  }
  return gaps;
}
