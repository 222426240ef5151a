import { useRouter } from "next/navigation";
import { useState } from "react";
import type { ConfigurationReview, ConfigurationView } from "../../functions/contract/administration";
import { send } from "../api/browser";
import type { Failure } from "../api/result";
import { useIsHydrated } from "../ui/hydration";

/** Someone else saved first. */
export interface Conflict {
  before: ConfigurationView;
  after: ConfigurationView;
}

export type Refusal = { failure: Failure; conflict?: undefined } | { failure?: undefined; conflict: Conflict };

/** Saves over the version that the person has seen. After a conflict, that is the one the conflict shows them. */
export function useSaving(initial: ConfigurationView) {
  const router = useRouter();
  const [base, setBase] = useState(initial);
  const [isSending, setIsSending] = useState(false);

  async function explain(failure: Failure): Promise<Refusal> {
    if (failure.code !== "CONFIGURATION_CHANGED") return { failure };
    const latest = await send<ConfigurationView>("GET", "/api/configuration");
    if (latest.failure) return { failure: latest.failure };
    setBase(latest.value);
    return { conflict: { before: base, after: latest.value } };
  }

  /** Has the API judge it, without saving. */
  async function check(configuration: unknown): Promise<{ review?: ConfigurationReview; refusal?: Refusal }> {
    setIsSending(true);
    const body = { version: base.version, configuration };
    const { value: review, failure } = await send<ConfigurationReview>("POST", "/api/configuration/check", body);
    const refusal = failure && (await explain(failure));
    setIsSending(false);
    return { review, refusal };
  }

  /** Goes to `nextPage` once it is saved, and stays busy until then. */
  async function save(configuration: unknown, nextPage: string): Promise<Refusal | undefined> {
    setIsSending(true);
    const { failure } = await send("PUT", "/api/configuration", { version: base.version, configuration });
    if (!failure) {
      router.replace(nextPage);
      // Or going back would show pages as they were before the change.
      router.refresh();
      return undefined;
    }
    const refusal = await explain(failure);
    setIsSending(false);
    return refusal;
  }

  return { base, check, save, isSending, isBusy: !useIsHydrated() || isSending };
}

export type Saving = ReturnType<typeof useSaving>;
