import { useCallback, useEffect, useState } from "react";
import { type Failure, fetchResult, type Result } from "./result";

// Longer than the portal waits for the API, so that the portal's account of a failure arrives first.
const timeouts = { usual: 20_000, long: 65_000 };

export function send<Value>(
  method: "GET" | "POST" | "PUT" | "DELETE",
  url: string,
  body?: object,
  patience: keyof typeof timeouts = "usual",
): Promise<Result<Value>> {
  const init = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return fetchResult(url, init, { timeoutMs: timeouts[patience] });
}

interface Live<Value> {
  value: Value;
  /** Set while `value` may be out of date. */
  failure?: Failure;
  isFirst?: true;
}

/** Keeps a value current while its tab is visible. `pauseMs` returns nothing once the value can no longer change. */
export function useLive<Value>(url: string, initial: Value, pauseMs: (value: Value) => number | undefined) {
  const [live, setLive] = useState<Live<Value>>({ value: initial, isFirst: true });

  useEffect(() => {
    const pause = pauseMs(live.value);
    if (pause === undefined) return;
    let isAsking = false;
    let isCurrent = true;

    async function ask() {
      if (document.hidden || isAsking) return;
      isAsking = true;
      const result = await send<Value>("GET", url);
      const next = result.failure ? { value: live.value, failure: result.failure } : result;
      // An answer that was on its way while the value was replaced is older than the replacement.
      if (isCurrent) setLive((latest) => (latest === live ? next : latest));
    }

    // Going back shows a page as it was first loaded, so the first check does not wait.
    const timer = setTimeout(ask, live.isFirst ? 0 : pause);
    document.addEventListener("visibilitychange", ask);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", ask);
    };
  }, [url, live, pauseMs]);

  const replace = useCallback((value: Value) => setLive({ value }), []);
  return { value: live.value, failure: live.failure, replace };
}

/** What a button needs in order to send one request at a time and show why it failed. */
export function useAction<Value>(request: () => Promise<Result<Value>>, onDone: (value: Value) => void) {
  const [isRunning, setIsRunning] = useState(false);
  const [failure, setFailure] = useState<Failure>();

  async function run() {
    setIsRunning(true);
    const result = await request();
    setIsRunning(false);
    setFailure(result.failure);
    if (!result.failure) onDone(result.value);
  }

  return { run, isRunning, failure };
}
