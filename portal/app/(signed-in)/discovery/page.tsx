import { discoveries } from "../../../discovery/api";
import { Picker } from "../../../discovery/picker";
import { Recent } from "../../../discovery/recent";
import { FailedPage } from "../../../ui/failure";
import { PageHeader } from "../../../ui/page-header";

export const metadata = { title: "Discovery" };

export default async function DiscoveryStart() {
  const [connections, kept] = await Promise.all([discoveries.choices(), discoveries.list()]);
  if (connections.failure) return <FailedPage failure={connections.failure} startOver="/discovery" />;
  if (kept.failure) return <FailedPage failure={kept.failure} startOver="/discovery" />;
  return (
    <>
      <PageHeader title="Discovery">What is in a resource group, and what can reach what. It only reads.</PageHeader>
      <Picker connections={connections.value.data} />
      <Recent discoveries={kept.value.data} showsConnection={connections.value.data.length > 1} />
    </>
  );
}
