import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { describeInBrowser } from "../support/browser";
import { useGateway } from "./support/gateway";
import { alert, button, expectText, expectUsable, heading, openAs, phone, region, useBrowser } from "./support/visitor";

const rows = (page) => page.getByRole("list", { name: "Items", exact: true }).locator("> li");
const outcome = (page) => region(page, "Outcome");

describeInBrowser("change sets", () => {
  const gateway = useGateway({ resources: 1 });
  const newVisitor = useBrowser();

  function rowOf(type, name, tags, properties = {}) {
    const [subscriptionId] = gateway.stack().simulator.subscriptionIds;
    const id = `/subscriptions/${subscriptionId}/resourceGroups/rg-shop/providers/${type}/${name}`;
    return { id, name, type: type.toLowerCase(), location: "westeurope", tags, properties };
  }

  test("six restarts take one decision on a phone, and an item that is left out is not sent", async () => {
    const names = ["cart", "search", "login", "images", "checkout", "reports"].map((name) => `app-${name}`);
    const apps = names.map((name) =>
      rowOf("Microsoft.Web/sites", name, { env: name === "app-checkout" ? "production" : "dev" }, { state: "Running" }),
    );
    await gateway.putRows(...apps);
    const changes = apps.map(({ id }) => ({ action: "restart", resourceId: id }));
    await gateway.ask("submit_change_set", { changes, reason: "They all lost their database connections." });

    const page = await newVisitor(phone);
    await openAs(page, "Approver 1", gateway.portal("/"));
    await page.getByRole("link", { name: "Restart 6 resources" }).click();
    await expectText(page.getByRole("list", { name: "By environment" }), /dev\s+5\s+production\s+1/);
    await expectText(rows(page).first(), /app-checkout[\s\S]*Production/);
    await page.getByRole("searchbox").fill("REPORTS");
    await expect.poll(() => rows(page).count(), { timeout: 30_000 }).toBe(1);
    await page.getByRole("checkbox", { name: "app-reports" }).uncheck();
    await page.getByRole("searchbox").clear();
    await expectUsable(page);

    await gateway.addFault({ method: "POST", urlIncludes: "/app-login/restart", delayMs: 2500 });
    await button(page, "Approve 5 changes, leave out 1").click();
    await expectText(outcome(page), /Under way: [1-4] of 5 done/);
    await expectText(outcome(page), "Done, apart from 1 left out");
    await expectText(rows(page).filter({ hasText: "app-reports" }), "Left out");
    await expectText(region(page, "Timeline"), /Sending to Azure[\s\S]*Partly applied/);
    expect(await Promise.all(names.map(gateway.restartsOf))).toEqual([1, 1, 1, 1, 1, 0]);
  });

  test("the remainder is cancelled, and what was sent is still followed", async () => {
    const names = ["vm-first", "vm-second", "vm-third"];
    const ids = await Promise.all(names.map((name) => gateway.putVm(name)));
    const changes = ids.map((resourceId) => ({ action: "restart", resourceId }));
    await gateway.ask("submit_change_set", { changes });
    const page = await newVisitor();
    await openAs(page, "Approver 1", gateway.portal("/"));
    await page.getByRole("link", { name: "Restart 3 resources" }).click();

    await gateway.addFault({ method: "POST", urlIncludes: "/vm-first/restart", delayMs: 4000 });
    await button(page, "Approve 3 changes").click();
    await expect.poll(() => gateway.restartsOf("vm-first"), { timeout: 30_000 }).toBe(1);
    await button(page, "Cancel the remainder").click();
    await expectText(outcome(page), /Partly applied: 1 of 3 done[\s\S]*Approver 1 cancelled the remainder/);
    expect(await Promise.all(names.map(gateway.restartsOf))).toEqual([1, 0, 0]);
  });

  test("missing tags are fixed from a shared value and a sheet, rechecked, and can be undone", async () => {
    const disks = Array.from({ length: 22 }, (_, index) => `untagged-${index}`);
    await gateway.putRows(...disks.map((name) => rowOf("Microsoft.Compute/disks", name, { env: "dev" })));
    const { id } = await gateway.asAdmin("POST", "/v1/sweeps", { connection: "demo" });
    await expect
      .poll(async () => (await gateway.asAdmin("GET", `/v1/sweeps/${id}`)).state, { timeout: 60_000, interval: 300 })
      .toBe("succeeded");

    const page = await newVisitor({ locale: "de-DE", expectedErrors: /status of 400/ });
    await openAs(page, "Approver 1", gateway.portal("/compliance/findings?control=required_tags&text=untagged-"));
    await page.getByRole("link", { name: "Fix all missing tags" }).click();
    await page.getByLabel("costCenter").fill("42");
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download the sheet").click()]);
    const sheet = (await readFile(await download.path(), "utf8")).replaceAll(";;;", ";Zoë;;");
    async function preview(text, encoding = "utf8") {
      const file = { name: "tags.csv", mimeType: "text/csv", buffer: Buffer.from(text, encoding) };
      await page.getByLabel("Filled-in sheet").setInputFiles(file);
      await button(page, "Preview").click();
    }

    await preview(sheet.replace("Zoë", "#NV"));
    await expectText(alert(page), "Row 2: '#NV'");
    await preview(sheet.slice(1), "latin1");
    await expectText(alert(page), "Choose that as its Encoding");
    await page.getByLabel("Encoding").selectOption("Western European");
    await button(page, "Preview").click();
    await expectText(region(page, "Preview"), "owner=Zoë");
    await preview(sheet.slice(1));
    await expectText(region(page, "Preview"), /Tag 22 resources[\s\S]*owner=Zoë, costCenter=42/);
    await expectUsable(page);
    await button(page, "Request 22 changes").click();
    await button(page, "Approve 22 changes").click();
    await expectText(outcome(page), "22 of 22 findings of required_tags now pass");
    await expectUsable(page);

    await button(page, "Request an undo").click();
    await heading(page, "Undo the tag changes on 22 resources").waitFor();
    await expectText(rows(page).first(), "remove owner, remove costCenter");
  });
});
