import { useState } from "react";
import type { RotatedKey } from "../../../functions/contract/administration";
import { send, useAction } from "../../api/browser";
import { Confirm } from "../../ui/confirm";
import { FailedAction } from "../../ui/failure";
import { OneOf } from "../../ui/fields";

const overlaps = [
  { value: "0", label: "Stop it now", hint: "For a key that may have leaked." },
  { value: "3600", label: "Let it work for 1 hour" },
  { value: "86400", label: "Let it work for 1 day" },
  { value: "604800", label: "Let it work for 7 days" },
];

export function RotateKey({ id, url, onRotated }: { id: string; url: string; onRotated(key: RotatedKey): void }) {
  const [overlap, setOverlap] = useState("86400");
  const { run, isRunning, failure } = useAction(
    () => send<RotatedKey>("POST", `${url}/rotate`, { overlapSeconds: Number(overlap) }),
    onRotated,
  );
  return (
    <Confirm
      label="Rotate"
      isMild
      question={`Rotate key ${id}?`}
      answer="Rotate key"
      isBusy={isRunning}
      onConfirm={run}
    >
      <p className="text-muted">
        You get a new key with the same lifetime. Requests made with the old one will not run once it has stopped.
      </p>
      <OneOf label="The old key" options={overlaps} value={overlap} onChange={setOverlap} />
      <FailedAction failure={failure} />
    </Confirm>
  );
}
