"use client";

import { Pause, Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTransition } from "react";
import { send, useAction } from "../api/browser";
import { FailedAction } from "../ui/failure";
import { useIsHydrated } from "../ui/hydration";
import { Spinner } from "../ui/spinner";

/** One click, with no question asked: in an incident every second counts, and the same button undoes it. */
export function PauseButton({ agent, isPaused }: { agent?: string; isPaused: boolean }) {
  const router = useRouter();
  const [isRefreshing, refresh] = useTransition();
  const { run, isRunning, failure } = useAction(
    () => send("PUT", "/api/pause", { agent, paused: !isPaused }),
    () => refresh(() => router.refresh()),
  );
  const isWorking = isRunning || isRefreshing;
  const Icon = isWorking ? Spinner : isPaused ? Play : Pause;

  return (
    <div className="grid shrink-0 gap-3">
      {/* A disabled button would lose the focus. */}
      <button
        type="button"
        disabled={!useIsHydrated()}
        aria-disabled={isWorking}
        onClick={isWorking ? undefined : run}
        className={`button ${isPaused ? "primary" : "text-bad"}`}
      >
        <Icon className="size-4" />
        {isPaused ? "Resume" : "Pause"} {agent ? "this agent" : "all changes"}
      </button>
      {failure && (
        <div className="max-w-sm">
          <FailedAction failure={failure} />
        </div>
      )}
    </div>
  );
}
