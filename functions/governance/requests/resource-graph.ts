import { membersOf, valueAt } from "../json";
import { malformed } from "../log-query/refusals";
import { checkSecretColumns, checkSecretExpression } from "../log-query/secret-columns";
import { tokenise } from "../log-query/tokens";
import type { CanonicalRequest } from "./types";

/** Room for a thousand ids. A megabyte would take seconds to check. */
const maxBodyLength = 250_000;

/** Refuses a query that would unmask a secret. A facet is a small query of its own, over the main one's rows. */
export function checkResourceGraphQuery({ body = "", json }: CanonicalRequest): void {
  if (body.length > maxBodyLength) throw malformed(`is longer than ${maxBodyLength} characters`, "Shorten it.");
  const query = valueAt(json, "query");
  if (typeof query === "string") checkSecretColumns(tokenise(query));
  for (const facet of membersOf(valueAt(json, "facets"))) {
    for (const text of [valueAt(facet, "expression"), ...membersOf(valueAt(facet, "options"))])
      if (typeof text === "string") checkSecretExpression(tokenise(text));
  }
}
