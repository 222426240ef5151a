import { None } from "../../../administration/block";
import { administrationPage } from "../../../administration/page";
import { administration } from "../../../administration/pages";
import { gateway } from "../../../api/gateway";
import { type PageWithQuery, readQuery } from "../../../api/query";
import { FailedPage } from "../../../ui/failure";
import { PageHeader } from "../../../ui/page-header";
import { Paging } from "../../../ui/paging";
import { DateForm } from "../../../versions/date-form";
import { VersionList } from "../../../versions/version-list";

export const metadata = { title: "Versions" };

export default async function VersionsPage(page: PageWithQuery) {
  const { cursor } = await readQuery(page);
  return administrationPage("inspect", async () => {
    const { value, failure } = await gateway.versions({ cursor });
    if (failure) return <FailedPage failure={failure} startOver="/versions" />;
    return (
      <>
        <PageHeader title="Versions" parent={administration}>
          Every version of the configuration is kept, with who saved it.
        </PageHeader>
        <DateForm />
        {value.data.length > 0 ? <VersionList versions={value.data} /> : <None>Nothing has been saved yet.</None>}
        <Paging path="/versions" cursor={cursor} page={value} />
      </>
    );
  });
}
