import { Lock, Tag } from "lucide-react";
import { useState } from "react";
import { lackOf } from "../../../functions/contract/change-set-lacks";
import type { OperationView, Tags } from "../../../functions/contract/operation";
import type { SweptFinding, TagFixRequest } from "../../../functions/contract/sweep";
import { send } from "../../api/browser";
import { useOpening } from "../../api/opening";
import { Callout } from "../../ui/callout";
import { FailedAction } from "../../ui/failure";
import { TextField } from "../../ui/fields";
import { Spinner } from "../../ui/spinner";
import type { FindingContext } from "./context";

interface Props {
  finding: SweptFinding;
  context: FindingContext;
}

export function FixTags({ finding, context }: Props) {
  const { connection, viewer } = context.sweep;
  if (viewer.mayFix) return <Form finding={finding} context={context} />;
  return (
    <Callout Icon={Lock} tone="tone-neutral">
      {context.mayRequestChanges
        ? `The tags cannot be fixed from here, because the connection '${connection}' may not write.`
        : "An admin or an approver can request these tags from here. Your role only reads."}
    </Callout>
  );
}

function Form({ finding, context }: Props) {
  const { resourceId, missing } = lackOf(finding);
  // The key changes only with the values, so sending again after no answer cannot open a second request.
  const draftOf = (tags: Tags, reason: string) => ({ tags, reason, idempotencyKey: crypto.randomUUID() });
  const [draft, setDraft] = useState(() => draftOf(Object.fromEntries(missing.map((name) => [name, ""])), ""));
  const { run, isBusy, failure } = useOpening("/operations", () =>
    send<OperationView>("POST", "/api/fixes/tags", {
      ...draft,
      resourceId,
      connection: context.sweep.connection,
      reason: draft.reason.trim() || undefined,
    } satisfies TagFixRequest),
  );

  return (
    <form
      aria-label="Fix"
      onSubmit={(event) => {
        event.preventDefault();
        run();
      }}
      className="grid grid-cols-1 gap-3 rounded-lg border bg-paper p-3.5"
    >
      <div className="grid gap-3 sm:grid-cols-[repeat(auto-fit,minmax(9rem,1fr))]">
        {Object.entries(draft.tags).map(([name, value]) => (
          <TextField
            key={name}
            label={name}
            value={value}
            onChange={(next) => setDraft(draftOf({ ...draft.tags, [name]: next }, draft.reason))}
            isExact
            isRequired
          />
        ))}
      </div>
      <TextField
        label="Reason (optional)"
        value={draft.reason}
        onChange={(reason) => setDraft(draftOf(draft.tags, reason))}
      />
      <FailedAction failure={failure} />
      <button type="submit" disabled={isBusy} className="button primary">
        {isBusy ? <Spinner /> : <Tag className="size-4" />}
        Request this fix
      </button>
      <p className="text-xs text-muted">This opens a request. Nothing changes in Azure until it is approved.</p>
    </form>
  );
}
