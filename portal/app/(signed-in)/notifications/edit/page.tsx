import { entryPage } from "../../../../administration/entry-page";
import type { PageWithQuery } from "../../../../api/query";
import { ChannelForm } from "../../../../notifications/channel-form";
import { channels } from "../../../../notifications/labels";

export const metadata = { title: "Channel" };

export default function ChannelFormPage(page: PageWithQuery) {
  return entryPage(page, channels, (props) => <ChannelForm {...props} />);
}
