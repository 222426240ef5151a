import { Eye, PenLine } from "lucide-react";
import { None, WithActions } from "../administration/block";
import { type ConnectionInForce, originOf, tierLabels } from "../administration/connections";
import { EditLink, editPath } from "../administration/entry-page";
import * as kinds from "../administration/kinds";
import { Badge } from "../ui/badge";
import { Facts } from "../ui/facts";
import { ConnectionTest } from "./connection-test";
import { clouds, credentials } from "./labels";

const tiers = { read: { Icon: Eye, tone: "tone-neutral" }, write: { Icon: PenLine, tone: "tone-warn" } } as const;

export function ConnectionList({ connections, isAdmin }: { connections: ConnectionInForce[]; isAdmin?: boolean }) {
  if (connections.length === 0) return <None>There is no connection.</None>;
  return (
    <ul aria-label="Connections" className="grid grid-cols-1 gap-4">
      {connections.map((connection) => {
        const { id, tier, credential, tenantId = "Not set", cloud, isDeployed } = connection;
        const edit = isAdmin && !isDeployed && <EditLink href={editPath(kinds.connections, id)} what={id} />;
        return (
          <li key={id} className="card grid grid-cols-1 gap-4 p-4 sm:p-5">
            <WithActions actions={edit}>
              <p className="flex flex-wrap items-center gap-x-2.5 gap-y-1 font-semibold">
                {id}
                <Badge label={tierLabels[tier]} {...tiers[tier]} />
              </p>
              <p className="mt-0.5 text-sm text-muted">
                {credentials[credential.kind].label} · {originOf(connection)}
              </p>
            </WithActions>
            <Facts facts={{ Tenant: tenantId, "Client id": credential.clientId, Cloud: clouds[cloud].label }} />
            {isAdmin && <ConnectionTest id={id} />}
          </li>
        );
      })}
    </ul>
  );
}
