import { KeyRound } from "lucide-react";
import { useState } from "react";
import type { IssuedKey } from "../../../functions/contract/administration";
import { counted } from "../../../functions/contract/words";
import { send, useAction } from "../../api/browser";
import { FailedAction } from "../../ui/failure";
import { useIsHydrated } from "../../ui/hydration";
import { Spinner } from "../../ui/spinner";

const lifetimesInDays = [1, 7, 30, 90, 365];

export function IssueKey({
  url,
  isFirst,
  onIssued,
}: {
  url: string;
  isFirst: boolean;
  onIssued(key: IssuedKey): void;
}) {
  const [days, setDays] = useState(30);
  const { run, isRunning, failure } = useAction(
    () => send<IssuedKey>("POST", url, { expiresInSeconds: days * 86_400 }),
    onIssued,
  );
  const isBusy = !useIsHydrated() || isRunning;

  return (
    <div aria-busy={isBusy} className="grid grid-cols-1 gap-3 px-4 py-3.5 sm:p-5">
      <div className="grid grid-cols-2 items-end gap-3 sm:max-w-xs">
        <label className="grid gap-1 text-xs font-medium text-muted">
          Lifetime
          <select
            value={days}
            disabled={isBusy}
            onChange={(event) => setDays(Number(event.target.value))}
            className="field"
          >
            {lifetimesInDays.map((choice) => (
              <option key={choice} value={choice}>
                {counted(choice, "day")}
              </option>
            ))}
          </select>
        </label>
        <button type="button" disabled={isBusy} onClick={run} className={`button ${isFirst ? "primary" : ""}`}>
          {isRunning ? <Spinner /> : <KeyRound className="size-4" />}
          Issue a key
        </button>
      </div>
      <FailedAction failure={failure} />
    </div>
  );
}
