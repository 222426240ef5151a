import { BellOff } from "lucide-react";
import { AddLink } from "../../../administration/entry-page";
import { administrationPage } from "../../../administration/page";
import { administration } from "../../../administration/pages";
import { gateway } from "../../../api/gateway";
import { ChannelCard } from "../../../notifications/channel-card";
import { channels } from "../../../notifications/labels";
import { FailedPage } from "../../../ui/failure";
import { PageHeader } from "../../../ui/page-header";
import { Placard } from "../../../ui/placard";

export const metadata = { title: "Notifications" };

export default function NotificationsPage() {
  return administrationPage("inspect", async ({ isAdmin }) => {
    const { value: listed, failure } = await gateway.channels();
    if (failure) return <FailedPage failure={failure} startOver={administration.href} />;
    return (
      <>
        <PageHeader title="Notifications" parent={administration} aside={isAdmin && <AddLink kind={channels} />}>
          A message carries a link to this portal, and never the power to approve.
        </PageHeader>
        {listed.length === 0 ? (
          <Placard Icon={BellOff} title="Nobody is notified" as="h2">
            Until there is a channel, approvers learn of a request only from the agent or the inbox.
          </Placard>
        ) : (
          <ul aria-label="Channels" className="grid grid-cols-1 gap-4">
            {listed.map((channel) => (
              <ChannelCard key={`${channel.id} ${channel.kind}`} channel={channel} isAdmin={isAdmin} />
            ))}
          </ul>
        )}
      </>
    );
  });
}
