import { Bot, Plus } from "lucide-react";
import { administrationPage } from "../../../administration/page";
import { administration } from "../../../administration/pages";
import { AgentList } from "../../../agents/agent-list";
import { FirstRun } from "../../../agents/first-run";
import { Link } from "../../../ui/link";
import { PageHeader } from "../../../ui/page-header";
import { Placard } from "../../../ui/placard";

export const metadata = { title: "Agents" };

const add = (
  <Link href="/new-agent" className="button primary">
    <Plus className="size-4" />
    Add an agent
  </Link>
);

export default function AgentsPage() {
  return administrationPage("inspect", ({ view, isAdmin }) => {
    const { agents } = view.configuration;
    return (
      <>
        <PageHeader title="Agents" parent={administration} aside={isAdmin && agents.length > 0 && add}>
          Who may call Countersign, and what each may do in Azure.
        </PageHeader>
        {agents.length > 0 ? (
          <AgentList agents={agents} />
        ) : isAdmin ? (
          <FirstRun view={view} />
        ) : (
          <Placard as="h2" Icon={Bot} title="There are no agents yet">
            They appear here once an admin adds them.
          </Placard>
        )}
      </>
    );
  });
}
