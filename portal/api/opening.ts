import { useRouter } from "next/navigation";
import { useTransition } from "react";
import { useAction } from "./browser";
import type { Result } from "./result";

/** A request that makes something, whose page in `section` is then opened. It is busy until that page has come. */
export function useOpening(section: string, request: () => Promise<Result<{ id: string }>>) {
  const router = useRouter();
  const [isLeaving, leave] = useTransition();
  const { run, isRunning, failure } = useAction(request, ({ id }) => leave(() => router.push(`${section}/${id}`)));
  return { run, isBusy: isRunning || isLeaving, failure };
}
