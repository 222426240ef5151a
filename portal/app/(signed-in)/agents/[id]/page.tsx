import { CirclePause } from "lucide-react";
import { EditLink } from "../../../../administration/entry-page";
import { PauseButton } from "../../../../administration/pause-button";
import { RemoveEntry } from "../../../../administration/remove-entry";
import { agentPage } from "../../../../agents/agent-page";
import { agentPath } from "../../../../agents/grant";
import { GrantTerms } from "../../../../agents/grant-terms";
import { Keys } from "../../../../agents/keys/keys";
import { gateway, type RouteWithId } from "../../../../api/gateway";
import { withQuery } from "../../../../api/query";
import { settings } from "../../../../server/settings";
import { Callout } from "../../../../ui/callout";
import { FailedPage } from "../../../../ui/failure";
import { Link } from "../../../../ui/link";
import { PageHeader } from "../../../../ui/page-header";
import { Part } from "../../../../ui/part";

export const metadata = { title: "Agent" };

export default function AgentPage(route: RouteWithId) {
  return agentPage(route, "inspect", async ({ view, agent, isAdmin }) => {
    const { id, name } = agent;
    const { value: keys, failure } = await gateway.keys(id);
    if (failure) return <FailedPage failure={failure} startOver="/agents" />;
    const edit = <EditLink href={`${agentPath(id)}/edit`} what="this agent" />;

    return (
      <>
        <PageHeader title={name} parent={{ href: "/agents", label: "Agents" }} aside={isAdmin && edit}>
          <span className="flex flex-wrap items-baseline gap-x-4 text-sm">
            <code>{id}</code>
            <Link href={withQuery("/history", { agent: id })} className="link">
              Its changes
            </Link>
            <Link href={withQuery("/audit", { agent: id })} className="link">
              Its calls
            </Link>
            <Link href={withQuery("/what-if", { agent: id })} className="link">
              What if…
            </Link>
          </span>
        </PageHeader>
        {agent.paused && (
          <div className="mb-4 xl:mb-5">
            <Callout Icon={CirclePause} tone="tone-warn">
              <strong className="font-semibold">This agent is paused.</strong> Every call that it makes is refused, and
              nothing that it asked for is sent.
            </Callout>
          </div>
        )}
        <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,1fr)_21.5rem] xl:gap-5">
          <Keys key={id} agent={agent} initial={keys} apiUrl={settings().apiUrl} isAdmin={isAdmin} />
          <div className="grid grid-cols-1 gap-4 xl:gap-5">
            {isAdmin && <PauseButton agent={id} isPaused={agent.paused} />}
            <div className="card">
              <Part title="Grant">
                <dl className="grid grid-cols-1 gap-3.5 text-sm">
                  <GrantTerms agent={agent} />
                </dl>
              </Part>
            </div>
            {isAdmin && (
              <RemoveEntry key={view.version} view={view} list="agents" id={id} noun="agent" nextPage="/agents">
                Its keys stop working for good, and requests that it has waiting will not run. Its history and audit
                records stay.
              </RemoveEntry>
            )}
          </div>
        </div>
      </>
    );
  });
}
