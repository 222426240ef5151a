import { schedules } from "../../../../administration/kinds";
import { administrationPage } from "../../../../administration/page";
import { RetentionForm } from "../../../../schedules/retention-form";
import { PageHeader } from "../../../../ui/page-header";

export const metadata = { title: "Retention" };

export default function RetentionPage() {
  return administrationPage("change", ({ view }) => (
    <>
      <PageHeader title={metadata.title} parent={schedules.parent}>
        What is older than this is deleted for good.
      </PageHeader>
      <RetentionForm view={view} />
    </>
  ));
}
