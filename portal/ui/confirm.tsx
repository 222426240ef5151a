import { type ReactNode, useId, useRef } from "react";
import { useIsHydrated } from "./hydration";

interface Props {
  /** On the button that asks. */
  label: ReactNode;
  question: string;
  /** On the button that does it. */
  answer: string;
  isBusy: boolean;
  /** It destroys nothing, so it is not drawn as a danger. */
  isMild?: boolean;
  /** The dialog stays open, so that it can show a failure. Success should take it off the page. */
  onConfirm(): void;
  children: ReactNode;
}

export function Confirm({ label, question, answer, isBusy, isMild, onConfirm, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  return (
    <>
      <button
        type="button"
        disabled={!useIsHydrated()}
        onClick={() => dialog.current?.showModal()}
        className={`button shrink-0 ${isMild ? "" : "text-bad"}`}
      >
        {label}
      </button>
      <dialog
        ref={dialog}
        aria-labelledby={titleId}
        className="card m-auto w-[calc(100%-2rem)] max-w-lg border-edge/55 p-5 text-ink shadow-xl backdrop:bg-[rgb(8_9_14/0.55)] sm:p-6"
      >
        <h2 id={titleId} className="text-lg font-semibold tracking-tight">
          {question}
        </h2>
        <div className="mt-2 grid grid-cols-1 gap-3 text-sm">{children}</div>
        <div className="mt-5 flex justify-end gap-3 max-sm:*:grow">
          <button type="button" onClick={() => dialog.current?.close()} className="button">
            {isMild ? "Cancel" : "Keep it"}
          </button>
          <button
            type="button"
            disabled={isBusy}
            onClick={onConfirm}
            className={`button ${isMild ? "primary" : "danger"}`}
          >
            {answer}
          </button>
        </div>
      </dialog>
    </>
  );
}
