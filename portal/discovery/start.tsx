import { Radar } from "lucide-react";
import { send } from "../api/browser";
import { useOpening } from "../api/opening";
import { FailedAction } from "../ui/failure";
import { useIsHydrated } from "../ui/hydration";
import { Spinner } from "../ui/spinner";

interface Props {
  label: string;
  /** Left out while the choice is not complete. */
  target?: { connection: string; subscriptionId: string; resourceGroup: string };
  isPrimary?: boolean;
}

export function Start({ label, target, isPrimary }: Props) {
  const { run, isBusy, failure } = useOpening("/discovery", () =>
    send<{ id: string }>("POST", "/api/discoveries", target),
  );
  const isHydrated = useIsHydrated();
  return (
    <>
      <button
        type="button"
        disabled={!isHydrated || !target || isBusy}
        onClick={run}
        className={`button shrink-0 ${isPrimary ? "primary" : ""}`}
      >
        {isBusy ? <Spinner /> : <Radar className="size-4" />}
        {label}
      </button>
      <div className="w-full text-left empty:hidden">
        <FailedAction lead="Not started." failure={failure} />
      </div>
    </>
  );
}
