import { unescape as percentDecode } from "node:querystring";
import type { Context } from "hono";
import { auth as readBasicAuth } from "hono/utils/basic-auth";
import { timingSafeEqual } from "hono/utils/buffer";
import type { Codes } from "./codes";
import { cliClientId, portalClientId } from "./directory";
import { type Grant, type Tokens, tokenSeconds } from "./tokens";

interface Dependencies {
  clientSecret: string;
  codes: Codes;
  tokens: Tokens;
}

export function tokenEndpoint({ clientSecret, codes, tokens }: Dependencies) {
  async function clientOf(request: Request, form: URLSearchParams): Promise<string | undefined> {
    const basic = readBasicAuth(request);
    const id = basic ? percentDecode(basic.username) : form.get("client_id");
    const secret = basic ? percentDecode(basic.password) : form.get("client_secret");
    if (id === cliClientId) return secret === null ? id : undefined;
    return id === portalClientId && (await timingSafeEqual(secret ?? "", clientSecret)) ? id : undefined;
  }

  async function issue(grant: Grant & { nonce?: string }) {
    const scopes = grant.scope.split(" ");
    const client = { azp: grant.clientId, azpacr: grant.clientId === portalClientId ? "1" : "0" };
    return {
      token_type: "Bearer",
      scope: grant.scope,
      expires_in: tokenSeconds,
      access_token: await tokens.accessToken(grant.person, { ...client, auth_time: grant.authTime }),
      id_token: scopes.includes("openid") ? await tokens.idToken(grant, grant.nonce) : undefined,
      refresh_token: scopes.includes("offline_access") ? await tokens.refreshToken(grant) : undefined,
    };
  }

  return async (context: Context) => {
    const form = new URLSearchParams(await context.req.text());
    const refuse = (error: string, description: string, status: 400 | 401 = 400) =>
      context.json({ error, error_description: description }, status);

    const clientId = await clientOf(context.req.raw, form);
    if (!clientId) return refuse("invalid_client", "Wrong client id or secret.", 401);
    switch (form.get("grant_type")) {
      case "authorization_code": {
        const grant = codes.redeem(form.get("code") ?? "", form.get("code_verifier") ?? "");
        if (grant?.clientId !== clientId)
          return refuse("invalid_grant", "The code is used or expired, or the code_verifier is wrong.");
        if (form.get("redirect_uri") !== grant.redirectUri) {
          return refuse("invalid_grant", "The redirect_uri is not the one that the code was issued to.");
        }
        return context.json(await issue(grant));
      }
      case "refresh_token": {
        const grant = await tokens.readRefreshToken(form.get("refresh_token") ?? "");
        if (grant?.clientId !== clientId) return refuse("invalid_grant", "The refresh token is invalid or expired.");
        return context.json(await issue(grant));
      }
      default:
        return refuse("unsupported_grant_type", "grant_type must be authorization_code or refresh_token.");
    }
  };
}
