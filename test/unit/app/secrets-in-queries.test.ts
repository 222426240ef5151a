import { expect, test } from "vitest";
import { noCircumstances } from "../../../functions/governance/operation/raw-request";
import { judgeRequest, parseRequest } from "../../../functions/governance/requests";
import { maskAnswer } from "../../../functions/operations/requests/answer-secrets";

const workspace =
  "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/g/providers/Microsoft.OperationalInsights/workspaces/w";
const resourceGraph = "/providers/Microsoft.ResourceGraph/resources";

function outcomeOf(url, body) {
  const judged = judgeRequest(parseRequest({ method: "POST", url, body: JSON.stringify(body) }), noCircumstances);
  return judged.effect === "refused" ? judged.problem.code : judged.effect;
}
const outcomesOf = (query) => [resourceGraph, `${workspace}/query`].map((url) => outcomeOf(url, { query }));

test.each([
  // Renamed
  "T | project x = properties.adminPassword",
  "T | extend x = properties['password']",
  "T | extend x = properties.['pass' 'word']",
  "T | extend x = properties[('password')]",
  "T | project-rename x = Password",
  "T | project-rename ['x'] = ['Pass\\u0077ord']",
  "T | project x = tostring(parse_json(Body).apiKey)",
  "T | project x = coalesce(a, b).clientSecret",
  "T | project x = properties.secrets[0].value",
  "T | project properties.credentials.blob",
  "T | project properties.settings.script",
  "T | project x = properties.webhookReceivers[0].serviceUri",
  "T | project x = column_ifexists('Password', '')",
  "T | project x = extract_json('$.a.password', Body)",
  "T | mv-expand s = properties.secrets | project s.value",
  "T | mv-apply s = properties.secrets on (take 1)",
  "T | summarize by x = Password",
  "T | extend secret = Password | project x = secret",
  // Computed from
  "T | project strcat(Password, '')",
  "T | project tolower(Password)",
  "T | project Password = bag_pack('name', Password)",
  "T | summarize make_list(Password)",
  "T | summarize (a, b) = arg_max(Time, Password)",
  "T | parse Password with x",
  "T | evaluate pivot(Password)",
  "T | extend x = strcat(distinct, Password)",
  "T | join (U | project x = Password) on id",
  "let f = (U:(Password:string)) { U | project x = Password }; f(T)",
  // Cut out of a text
  "T | parse Message with * 'password=' x ';' *",
  "T | project extract(@'AccountKey=([^;]+)', 1, Message)",
  "T | project split(tostring(properties), 'adminPassword')",
  // Guessed bit by bit
  "T | where Password startswith 'a'",
  "T | where true == Password startswith 'a'",
  "T | where isempty(extract('^a', 0, Password))",
  "T | where 'a' in (substring(Password, 0, 1))",
  "T | search Password:'a*'",
  "T | order by Password",
  // Parted from its name without being named
  "print x = toscalar(T | project Password)",
  "let U = T | project-keep Password; print toscalar(U)",
  "T | evaluate narrow()",
  "T | project pack_array(*)",
  // Passed off as the query's own
  "let Password = 1; T | project x = Password",
  "let isempty = (s:string) { s }; T | project x = isempty(Password)",
  "T | extend Password = 1, x = Password",
  "T | extend Password = 1 | union U | project x = Password",
  "T | extend Password = 1 | join kind=rightanti U on id | project x = Password",
  "T | extend secret = 1 | extend secret = Password | project x = secret",
  "T | extend a_password = 1 | project a.password | project x = a_password",
  "T | extend joinKey = properties | project x = joinKey.password",
])("%s is refused", (query) => {
  expect(outcomesOf(query)).toEqual(["SECRET_DENIED", "SECRET_DENIED"]);
});

test.each([
  "T | project name, Password, properties.osProfile.adminPassword, tags['apiKey'], tostring(properties.sharedKey)",
  "T | extend password = tostring(properties.adminPassword) | project-rename DbPassword = password",
  "T | project-away Password, *Secret | project-reorder Token",
  "T | summarize count() by Token | distinct Token",
  "T | where isnotempty(properties.adminPassword) and not(isnull(tostring(parse_json(Body).token)))",
  "T | extend has = iff(properties.sharedKey != '', 'yes', 'no'), n = array_length(properties.secrets)",
  "T | where properties.InstrumentationKey =~ 'abc' or 'x' == Token or Token in ('a', 'b')",
  "T | where TimeToFirstToken > 500 | summarize avg(TimeToFirstToken), dcount(ApiKey)",
  "T | project a = properties.keyVaultId, b = properties.linuxConfiguration.disablePasswordAuthentication",
  "T | project a = properties.allowSharedKeyAccess, b = properties.encryption.keySource, c = PartitionKey",
  "T | project vault = properties.osProfile.secrets[0].sourceVault.id",
  "T | mv-expand p = properties.accessPolicies | project may = p.permissions.secrets",
  "T | mv-expand secret = properties.secrets limit 400 | project name = secret.name",
  "T | where type =~ 'microsoft.keyvault/vaults/secrets' or Message has 'password' | project split(id, '/secrets/')",
  "T | parse Message with * 'Failed password for ' User ' from ' Address",
  "T | parse-kv Message as (user:string, token:string)",
  "T | summarize BadPassword = countif(Result == 50126) by User | where BadPassword * 2 > Total | top 5 by BadPassword",
  "T | extend joinKey = tolower(id) | join kind=leftouter (U | project joinKey = tolower(vm)) on joinKey | project-away joinKey1",
  "let secrets = T | take 5; secrets | union (secrets), Secret_CL | where Name !in (secrets)",
  "T | project tostring(properties), properties.condition.['odata.type']",
])("%s is a read", (query) => {
  expect(outcomesOf(query)).toEqual(["read", "read"]);
});

test.each([
  [resourceGraph, { query: "project x = properties.password" }, "SECRET_DENIED"],
  [resourceGraph, { query: "project properties.password" }, "read"],
  [resourceGraph, { Query: "T | project x = Password" }, "SECRET_DENIED"],
  [resourceGraph, { query: "T | project x = 'unclosed" }, "INVALID_ARGUMENTS"],
  [resourceGraph, { query: "T", facets: [{ expression: "properties.password" }] }, "SECRET_DENIED"],
  [resourceGraph, { query: "T", facets: [{ expression: "a", options: { filter: "Token has 'a'" } }] }, "SECRET_DENIED"],
  [resourceGraph, { query: "T", facets: [{ expression: "location", options: { $top: 3 } }] }, "read"],
  [`${resourceGraph}History`, { query: "T | project x = Password" }, "SECRET_DENIED"],
])("%s with %j is %s", (url, body, outcome) => {
  expect(outcomeOf(url, body)).toBe(outcome);
});

test.each([
  ["text", JSON.stringify({ os: { adminPassword: "hunter2" } }), JSON.stringify({ os: { adminPassword: "[masked]" } })],
  [
    "text",
    JSON.stringify([{ name: "TOKEN", value: "hunter2" }]),
    JSON.stringify([{ name: "TOKEN", value: "[masked]" }]),
  ],
  ["properties_secrets", [{ name: "db", value: "hunter2" }], [{ name: "db", value: "[masked]" }]],
  ["properties_osProfile_adminPassword", "hunter2", "[masked]"],
  ["Password1", "hunter2", "[masked]"],
  ["Token_string", "hunter2", "[masked]"],
])("the column %s with %j is masked, in rows of either form", (name, cell, masked) => {
  const table = (value) => ({ data: { columns: [{ name, type: "object" }], rows: [[value]] } });
  expect(maskAnswer(table(cell))).toEqual(table(masked));
  expect(maskAnswer({ data: [{ [name]: cell }] })).toEqual({ data: [{ [name]: masked }] });
});

test("a Resource Graph query that is too long to check is refused", () => {
  expect(outcomeOf(resourceGraph, { query: `T // ${"a".repeat(250_000)}` })).toBe("INVALID_ARGUMENTS");
});
