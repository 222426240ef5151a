import { CircleAlert, CircleCheck, CircleDashed, CircleX } from "lucide-react";
import type { DiscoveryView } from "../../functions/contract/discovery";
import { readLabels, readNames } from "../../functions/contract/discovery-labels";
import { hasEnded } from "../../functions/contract/states";
import { numeral } from "../../functions/contract/words";
import { send, useAction } from "../api/browser";
import { FailedAction } from "../ui/failure";
import { useIsHydrated } from "../ui/hydration";
import { Spinner } from "../ui/spinner";

const looks = {
  waiting: { label: "Waiting", mark: <CircleDashed className="size-4" /> },
  running: { label: "Reading…", mark: <Spinner /> },
  stopped: { label: "Not finished", mark: <CircleDashed className="size-4" /> },
  done: { label: "Done", mark: <CircleCheck className="size-4 text-good" /> },
  partial: { label: "Has gaps", mark: <CircleAlert className="size-4 text-warn" /> },
  failed: { label: "Failed", mark: <CircleX className="size-4 text-bad" /> },
};

export function Progress({ view }: { view: DiscoveryView }) {
  const cancel = useAction(
    () => send("POST", `/api/discoveries/${view.id}/cancel`),
    // The page hears of it as it does of any other ending.
    () => undefined,
  );
  const isHydrated = useIsHydrated();
  const reads = readNames.map((name) => {
    const { state = "waiting", rows } = view.reads.find((read) => read.name === name) ?? {};
    const isOpen = state === "waiting" || state === "running";
    return { name, rows, isOpen, ...looks[isOpen && hasEnded(view.state) ? "stopped" : state] };
  });
  return (
    <section aria-label="Progress" className="card max-w-2xl">
      <div className="flex min-h-16 flex-wrap items-center justify-between gap-3 border-b px-4 py-3 sm:px-5">
        <p role="status" className="font-semibold tabular-nums">
          {reads.filter(({ isOpen }) => !isOpen).length} of {reads.length} reads have ended
        </p>
        {view.mayCancel && (
          <button type="button" disabled={!isHydrated || cancel.isRunning} onClick={cancel.run} className="button">
            Cancel
          </button>
        )}
        <div className="w-full empty:hidden">
          <FailedAction lead="Not cancelled." failure={cancel.failure} />
        </div>
      </div>
      <ul className="px-4 py-2 text-sm sm:px-5">
        {reads.map(({ name, rows, label, mark }) => (
          <li key={name} className="flex items-center gap-2.5 py-2 text-muted">
            {mark}
            <span className="grow font-medium text-ink">{readLabels[name]}</span>
            <span className="shrink-0 tabular-nums">
              {rows === undefined ? label : `${label}, ${numeral(rows)} read`}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}
