import { Radar } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTransition } from "react";
import { send, useAction } from "../api/browser";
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
  const router = useRouter();
  const [isLeaving, leave] = useTransition();
  const { run, isRunning, failure } = useAction(
    () => send<{ id: string }>("POST", "/api/discoveries", target),
    ({ id }) => leave(() => router.push(`/discovery/${id}`)),
  );
  const isHydrated = useIsHydrated();
  const isBusy = isRunning || isLeaving;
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
