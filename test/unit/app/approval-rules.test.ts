import { expect, test } from "vitest";
import { matchingRules } from "../../../functions/governance/approval-rules";
import { configurationSchema, withDefaults } from "../../../functions/governance/configuration";
import { frozenAt } from "../../../functions/governance/freezes";

const parse = (rule) => configurationSchema.safeParse({ approvalRules: [{ id: "rule", ...rule }] });
const ruleOf = (rule) => parse(rule).data.approvalRules[0];

test.each([
  ["2027-01-08T16:59:59.999Z", undefined],
  ["2027-01-08T17:00:00.000Z", "2027-01-11T07:00:00.000Z"],
  ["2027-01-11T06:59:59.999Z", "2027-01-11T07:00:00.000Z"],
  ["2027-01-11T07:00:00.000Z", undefined],
  ["2027-07-09T16:00:00.000Z", "2027-07-12T06:00:00.000Z"],
])("a weekend freeze in Paris, at %s, lasts until %s", (now, until) => {
  const { freezes } = ruleOf({ freezes: [{ cron: "0 18 * * FRI", minutes: 62 * 60, timeZone: "Europe/Paris" }] });
  expect(frozenAt(freezes, now)?.until).toBe(until);
});

test.each(["2027-12-24T00:00:00Z", " 2027-12-24 00:00z ", "2027-12-24 01:00 +01:00"])("'%s' is midnight", (to) => {
  const { freezes } = ruleOf({ freezes: [{ from: "2027-01-01T00:00Z", to }] });
  expect(frozenAt(freezes, "2027-06-01T00:00:00.000Z").until).toBe("2027-12-24T00:00:00.000Z");
});

test.each(["2027-12-24", "2027-12-24T00:00", "12/01/2027", "2026-01-01T00:00Z"])("'%s' cannot end a freeze", (to) => {
  expect(parse({ freezes: [{ from: "2027-01-01T00:00Z", to }] }).error.message).toMatch(/such as 2027|end after/);
});

test.each([
  [{ tags: {} }, false],
  [{ tags: undefined, type: "a/db" }, true],
  [{ tags: {}, contents: "unknown" }, true],
  [{ tags: {}, contents: [{ type: "A/DB", tags: { Env: "Prod" } }] }, true],
  [{ tags: { env: "prod" }, contents: [{ type: "a/db", tags: {} }] }, false],
])("a rule for production databases, on a group with %j, matches: %s", (facts, matches) => {
  const rule = ruleOf({ match: { types: ["a/db"], tags: { env: "prod" } } });
  const request = { tool: "any", effect: "destructive", target: "/g", subject: { type: "group", ...facts } };
  expect(matchingRules([rule], request)).toEqual(matches ? [rule] : []);
});

test("a stored document that lacks a field gets its safe default", () => {
  const { agents, approvalRules, changesPaused } = withDefaults({
    agents: [{ id: "a" }],
    approvalRules: [{ id: "r" }],
  });
  expect(agents).toMatchObject([{ id: "a", wire: false, paused: false, limits: { pendingApprovals: 20 } }]);
  expect([approvalRules, changesPaused]).toMatchObject([[{ id: "r", freezes: [], breakGlass: false }], false]);
});
