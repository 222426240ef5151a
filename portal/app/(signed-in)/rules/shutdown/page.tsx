import { rules } from "../../../../administration/kinds";
import { administrationPage } from "../../../../administration/page";
import { ShutdownForm } from "../../../../rules/shutdown-form";
import { PageHeader } from "../../../../ui/page-header";

export const metadata = { title: "Shutdown scopes" };

export default function ShutdownPage() {
  return administrationPage("change", ({ view }) => (
    <>
      <PageHeader title={metadata.title} parent={rules.parent}>
        For nightly shutdowns. Everywhere else, stopping a resource needs a person.
      </PageHeader>
      <ShutdownForm view={view} />
    </>
  ));
}
