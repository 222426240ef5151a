import { CirclePause, Info } from "lucide-react";
import type { AccessView } from "../../functions/contract/administration";
import { Block, Lines, None, Term } from "../administration/block";
import { paused } from "../agents/grant";
import { GrantTerms } from "../agents/grant-terms";
import { ConnectionList } from "../connections/connection-list";
import { RuleList } from "../rules/rule-list";
import { ShutdownScopes } from "../rules/shutdown-scopes";
import { Badge } from "../ui/badge";
import { Callout } from "../ui/callout";
import { Link } from "../ui/link";
import { Text } from "../ui/text";
import { versionPath } from "./version-list";

export function VersionLink({ version }: { version: number }) {
  return (
    <Link href={versionPath(version)} className="link whitespace-nowrap">
      version {version}
    </Link>
  );
}

export function Access({ configuration, keys, earlierThatDay }: AccessView) {
  const { agents, approvalRules, shutdownScopes, connections, pipelines, changesPaused } = configuration;
  const [first, last] = [earlierThatDay[0], earlierThatDay.at(-1)];
  return (
    <>
      <div className="grid grid-cols-1 gap-3">
        {first && last && (
          <Callout Icon={Info} tone="tone-accent">
            The configuration changed during that day. Earlier on, <VersionLink version={first} />
            {last > first && (
              <>
                {" "}
                to <VersionLink version={last} />
              </>
            )}{" "}
            applied.
          </Callout>
        )}
        {changesPaused && (
          <Callout Icon={CirclePause} tone="tone-warn">
            All changes were paused.
          </Callout>
        )}
      </div>
      <Block title="Agents">
        {agents.length === 0 && <None>There was no agent.</None>}
        <ul className="card divide-y empty:hidden">
          {agents.map((agent) => {
            const own = keys.filter(({ agentId }) => agentId === agent.id).map(({ id }) => id);
            return (
              <li key={agent.id} className="p-4 sm:p-5">
                <h3 className="flex flex-wrap items-center gap-x-2.5 font-semibold">
                  <Text>{agent.name}</Text>
                  <code className="text-xs font-normal text-muted">{agent.id}</code>
                  {agent.paused && <Badge {...paused} />}
                </h3>
                <dl className="mt-3 grid grid-cols-1 gap-x-6 gap-y-3.5 text-sm sm:grid-cols-3">
                  <GrantTerms agent={agent} />
                  <Term name="Working keys">{own.length > 0 ? <Lines isExact values={own} /> : "None"}</Term>
                </dl>
              </li>
            );
          })}
        </ul>
      </Block>
      <Block title="Approval rules">
        <RuleList rules={approvalRules} />
      </Block>
      <Block title="Shutdown scopes">
        <ShutdownScopes scopes={shutdownScopes} />
      </Block>
      <Block title="Connections in the configuration">
        <ConnectionList connections={connections.map((connection) => ({ ...connection, isDeployed: false }))} />
      </Block>
      {pipelines.length > 0 && (
        <Block title="Pipelines that could administer">
          <p className="card p-4 text-sm sm:p-5">
            <Lines values={pipelines.map(({ name, entraObjectId }) => `${name} (${entraObjectId})`)} />
          </p>
        </Block>
      )}
      <p className="mt-5 text-sm text-muted">
        People's roles are kept in Microsoft Entra ID, and the deployment's own connections in its settings. Neither is
        recorded here.
      </p>
    </>
  );
}
