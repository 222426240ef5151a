import { returnsSecrets } from "../secrets";
import { readArmPath } from "./arm-path";
import type { CanonicalRequest, Circumstances, Judged, Judgement } from "./types";

/** The effect of a request. Whatever is not known to be harmless is destructive. */
export function judgeRequest(request: CanonicalRequest, _circumstances: Circumstances): Judgement {
  const path = request.service === "arm" ? readArmPath(request.path) : undefined;
  const facts: Omit<Judged, "effect" | "rule"> = {
    summary: `${request.method} ${request.path}`,
    consequence: "Countersign does not know what this does.",
    reversible: false,
    target: path?.holder ?? "/",
    type: path?.resource?.type ?? "Microsoft.Resources/tenants",
    references: [],
    changes: [],
  };
  if (path && (returnsSecrets(path.route) || /keys$/i.test(path.route))) {
    return { ...facts, effect: "secret", rule: { id: "secret-type", why: "It returns credentials." } };
  }
  if (path && request.method === "GET") {
    const confinement = { kind: path.word ? "rows" : "target" } as const;
    return { ...facts, confinement, effect: "read", rule: { id: "get", why: "A GET changes nothing." } };
  }
  return { ...facts, effect: "destructive", rule: { id: "unreviewed", why: "It is not on the reviewed list." } };
}
