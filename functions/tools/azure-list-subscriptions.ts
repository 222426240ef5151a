import { z } from "zod";
import { readAllRows } from "../azure/paging";
import { subscriptionList } from "../azure/resources";
import { askForReader } from "../azure/roles";
import { answerOf, type Gap } from "../contract/answer";
import { tagsSchema } from "../contract/operation";
import { parseResourceId } from "../governance/resource-id";
import { coveredBy, overlaps } from "../governance/scopes";
import { connection, paging } from "./arguments";
import { answerList } from "./listing";
import { defineRead } from "./tool";

const text = z.string().nullish();

export const azureListSubscriptions = defineRead({
  name: "azure_list_subscriptions",
  description: "List the Azure subscriptions you can reach. Start here to find a subscriptionId.",
  input: z.strictObject({ ...paging, connection }),
  output: z.array(
    z.object({
      id: z.string(),
      subscriptionId: z.string(),
      name: z.string(),
      state: text,
      tenantId: text,
      tags: tagsSchema.optional(),
    }),
  ),
  filtered: true,
  target: () => undefined,
  async run({ limit }, context) {
    const covered = coveredBy(context.reach);
    const answer = await answerList(context, {
      list: subscriptionList,
      limit,
      keep: ({ id }) => overlaps(context.reach, id),
      // An agent with a group in a subscription needs its name and id, but has no claim on its tags.
      show: ({ id, subscriptionId, displayName, state, tenantId, tags }) => ({
        id,
        subscriptionId,
        name: displayName,
        state,
        tenantId,
        tags: covered(id) ? (tags ?? {}) : undefined,
      }),
    });
    if (!answer.complete) return answer;
    // Only the whole list can show that a subscription is missing from it.
    const listed = context.from ? await readAllRows(context.azure, subscriptionList) : answer.data;
    return answerOf(answer.data, { gaps: unseen(context.reach, listed) });
  },
});

/** Azure leaves out the subscriptions in which the connection has no role. */
function unseen(scopes: string[], listed: { id: string }[]): Gap[] {
  const missing = scopes.filter((scope) => !listed.some(({ id }) => overlaps([scope], id)));
  const names = new Set(
    missing.map((scope) =>
      scope === "/" ? "any subscription" : `subscription ${parseResourceId(scope).subscriptionId}`,
    ),
  );
  return [...names].map((name) => ({
    code: "VISIBILITY_LIMITED",
    detail: `The connection cannot see ${name}.`,
    hint: askForReader,
  }));
}
