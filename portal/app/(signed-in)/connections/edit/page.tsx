import { entryPage } from "../../../../administration/entry-page";
import { connections } from "../../../../administration/kinds";
import type { PageWithQuery } from "../../../../api/query";
import { ConnectionForm } from "../../../../connections/connection-form";

export const metadata = { title: "Connection" };

export default function ConnectionFormPage(page: PageWithQuery) {
  return entryPage(page, connections, (props) => <ConnectionForm {...props} />);
}
