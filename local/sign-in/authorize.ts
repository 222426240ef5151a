import type { Context } from "hono";
import type { Codes } from "./codes";
import { apiClientId, apiScope, cliClientId, personKeys, portalClientId } from "./directory";
import { accountsPage, messagePage } from "./pages";
import { nowInSeconds } from "./tokens";

export const openIdScopes = ["openid", "profile", "email", "offline_access"];
const fullApiScope = `api://${apiClientId}/${apiScope}`;

function findFault(query: Record<string, string>): [error: string, description: string] | undefined {
  const scopes = (query.scope ?? "").split(" ");
  if (query.response_type !== "code") return ["unsupported_response_type", "response_type must be code."];
  if (query.code_challenge_method !== "S256") return ["invalid_request", "PKCE with S256 is required."];
  if (!scopes.includes(fullApiScope)) return ["invalid_scope", `The scope must include ${fullApiScope}.`];
  if (scopes.some((scope) => scope !== fullApiScope && !openIdScopes.includes(scope))) {
    return ["invalid_scope", `Besides the API's, the only scopes are ${openIdScopes.join(", ")}.`];
  }
  if (query.prompt === "none") return ["login_required", "The demo sign-in keeps no session."];
  return undefined;
}

/** As in Entra ID, where a public client registers http://localhost and may then use any port. */
const cliRedirect = /^http:\/\/localhost(:\d{1,5})?\/?$/;

/** GET shows the accounts, and its form posts the chosen one to the same address. */
export function authorizeEndpoint(portalRedirect: string, codes: Codes) {
  return async (context: Context) => {
    const query = context.req.query();
    const { client_id: clientId, redirect_uri: redirectUri = "" } = query;
    const refuse = (reason: string) => context.html(messagePage("Cannot sign in", reason), 400);
    const answer = (parameters: Record<string, string>) => {
      const search = new URLSearchParams(parameters);
      if (query.state !== undefined) search.set("state", query.state);
      return context.redirect(`${redirectUri}?${search}`, 303);
    };

    // Until both are known to be one client's, nothing may be sent to the redirect address.
    const isPortal = clientId === portalClientId;
    if (!isPortal && clientId !== cliClientId)
      return refuse("The client_id is not the portal's or the command line's.");
    if (isPortal ? redirectUri !== portalRedirect : !cliRedirect.test(redirectUri)) {
      return refuse(`The redirect_uri must be exactly ${isPortal ? portalRedirect : "http://localhost, on any port"}.`);
    }

    const fault = findFault(query);
    if (fault) return answer({ error: fault[0], error_description: fault[1] });
    const { scope = "", code_challenge: challenge, nonce } = query;
    if (!challenge) return answer({ error: "invalid_request", error_description: "code_challenge is missing." });
    if (context.req.method !== "POST") return context.html(accountsPage(isPortal ? "portal" : "command line"));

    const chosen = new URLSearchParams(await context.req.text()).get("account");
    const person = personKeys.find((key) => key === chosen);
    if (!person) return refuse("There is no such demo account.");
    return answer({
      code: codes.issue({ person, clientId, redirectUri, scope, challenge, nonce, authTime: nowInSeconds() }),
    });
  };
}
