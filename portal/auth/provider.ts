import * as openid from "openid-client";
import { settings } from "../server/settings";
import { clientAuthentication } from "./client-authentication";
import { nowInSeconds } from "./sealed-cookie";
import { type Attempt, type Session, sessionSeconds } from "./session";

let discovered: openid.Configuration | undefined;

async function provider(): Promise<openid.Configuration> {
  const { issuer, clientId } = settings();
  discovered ??= await openid.discovery(issuer, clientId, undefined, clientAuthentication(settings()), {
    timeout: 10,
    // The settings accept plain HTTP only on loopback.
    execute: issuer.protocol === "http:" ? [openid.allowInsecureRequests] : [],
  });
  return discovered;
}

const callbackUrl = () => `${settings().portalUrl}/auth/callback`;
const scope = () => `openid profile offline_access api://${settings().apiClientId}/access_as_user`;

function tokensOf(answer: openid.TokenEndpointResponse, earlier?: Session) {
  return {
    accessToken: answer.access_token,
    accessTokenEndsAt: nowInSeconds() + (answer.expires_in ?? 3600),
    refreshToken: answer.refresh_token ?? earlier?.refreshToken,
  };
}

export async function beginSignIn(
  returnTo: string,
  prompt?: "login" | "select_account",
): Promise<{ attempt: Attempt; url: URL }> {
  const attempt = {
    state: openid.randomState(),
    nonce: openid.randomNonce(),
    codeVerifier: openid.randomPKCECodeVerifier(),
    returnTo,
  };
  const url = openid.buildAuthorizationUrl(await provider(), {
    redirect_uri: callbackUrl(),
    scope: scope(),
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: await openid.calculatePKCECodeChallenge(attempt.codeVerifier),
    code_challenge_method: "S256",
    ...(prompt && { prompt }),
  });
  return { attempt, url };
}

export async function finishSignIn(attempt: Attempt, callbackQuery: string): Promise<Session> {
  const answer = await openid.authorizationCodeGrant(await provider(), new URL(callbackUrl() + callbackQuery), {
    expectedState: attempt.state,
    expectedNonce: attempt.nonce,
    pkceCodeVerifier: attempt.codeVerifier,
  });
  const claims = answer.claims();
  const name = String(claims?.name ?? claims?.preferred_username ?? "Signed in");
  return { name, ...tokensOf(answer), endsAt: nowInSeconds() + sessionSeconds };
}

/** The same session while its token lasts, then a refreshed one, or none when the provider has ended it. */
export async function keepFresh(session: Session): Promise<Session | undefined> {
  if (session.accessTokenEndsAt - nowInSeconds() > 60) return session;
  if (!session.refreshToken) return undefined;
  try {
    const answer = await openid.refreshTokenGrant(await provider(), session.refreshToken, { scope: scope() });
    return { ...session, ...tokensOf(answer, session) };
  } catch (error) {
    // An outage of the provider signs nobody out: the next request tries again.
    return reportFailure(error) === "refused" ? undefined : session;
  }
}

/** Logs why the provider gave no tokens, and says whether trying again could help. */
export function reportFailure(error: unknown): "refused" | "unavailable" {
  const isAnswer = error instanceof openid.ResponseBodyError || error instanceof openid.AuthorizationResponseError;
  // Not the whole error, whose cause can hold tokens.
  const cause = isAnswer ? `${error.error}: ${error.error_description}` : String(error);
  console.error(`Sign-in failed: ${JSON.stringify(cause)}`);
  return isAnswer && !["temporarily_unavailable", "server_error"].includes(error.error) ? "refused" : "unavailable";
}
