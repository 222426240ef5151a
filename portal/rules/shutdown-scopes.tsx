import { Lines, WithActions } from "../administration/block";
import { EditLink } from "../administration/entry-page";

export function ShutdownScopes({ scopes, isAdmin }: { scopes: string[]; isAdmin?: boolean }) {
  return (
    <div className="card p-4 text-sm sm:p-5">
      <WithActions actions={isAdmin && <EditLink href="/rules/shutdown" what="shutdown scopes" />}>
        <p className="text-muted not-last:mb-2">
          {scopes.length > 0
            ? "Stopping a resource in these is a write, so it need not wait for a person."
            : "None, so stopping a resource is destructive everywhere."}
        </p>
        <Lines isExact values={scopes} />
      </WithActions>
    </div>
  );
}
