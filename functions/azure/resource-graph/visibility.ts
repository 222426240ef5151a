// Resource Graph leaves out what the connection may not read, and does not say so. Resource Manager can tell.
import type { Gap } from "../../contract/answer";
import { groupBy } from "../../governance/lists";
import { parseResourceId, subscriptionScope } from "../../governance/resource-id";
import type { Azure } from "../client";
import { cachedMetadata } from "../metadata-cache";
import { readAllRows } from "../paging";
import { subscriptionList } from "../resources";
import { askForReader } from "../roles";
import { visibilityGaps } from "../visibility";

const maxSubscriptionsChecked = 100;

const listed = cachedMetadata(60, async (azure) => {
  const rows = await readAllRows(azure, subscriptionList);
  return new Set(rows.map(({ subscriptionId }) => subscriptionId.toLowerCase()));
});

/** The GUIDs of the subscriptions in which the connection holds any role. A call with a signal has a fresh list of its own. */
export const visibleSubscriptions = (azure: Azure, { fresh }: { fresh: boolean }) =>
  listed(azure, "/", { fresh: fresh && !azure.signal });

/** The scopes, with "/" replaced by every subscription that the connection sees. */
export async function namedScopes(azure: Azure, scopes: readonly string[]): Promise<readonly string[]> {
  if (!scopes.includes("/")) return scopes;
  return [...(await visibleSubscriptions(azure, { fresh: true }))].map((guid) => subscriptionScope(guid).id);
}

export const unseenGap = (what: string): Gap => ({
  code: "VISIBILITY_LIMITED",
  detail: `The connection cannot see ${what}, and Resource Graph silently leaves out what it may not read.`,
  hint: askForReader,
});

/**
 * A gap for each scope in a visible subscription where the connection may see only part. It costs a request for each
 * scope. Subscriptions are checked side by side, since each has a read budget of its own.
 */
export async function partlyVisibleGaps(
  azure: Azure,
  scopes: readonly string[],
  action: string,
  options: { fresh: boolean },
): Promise<Gap[]> {
  const visible = await visibleSubscriptions(azure, { fresh: false });
  const seen = scopes.map(parseResourceId).filter(({ subscriptionId }) => visible.has(subscriptionId));
  const bySubscription = groupBy(seen, ({ subscriptionId }) => subscriptionId);
  const checked = [...bySubscription.values()].slice(0, maxSubscriptionsChecked).map((own) => own.map(({ id }) => id));
  const gaps = (await Promise.all(checked.map((own) => visibilityGaps(azure, own, action, options)))).flat();
  if (checked.length === bySubscription.size) return gaps;
  const detail = `The connection's rights were checked in only ${checked.length} of ${bySubscription.size} subscriptions.`;
  return [...gaps, { code: "VISIBILITY_UNKNOWN", detail, hint: "Ask about one subscription at a time." }];
}
