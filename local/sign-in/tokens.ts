import { createHash, randomUUID } from "node:crypto";
import { calculateJwkThumbprint, exportJWK, generateKeyPair, type JWK, jwtVerify, SignJWT } from "jose";
import { z } from "zod";
import { apiClientId, apiScope, demoPeople, type PersonKey, personKeys, portalClientId } from "./directory";

export const tokenSeconds = 3600;
const refreshSeconds = 24 * 3600;

export const nowInSeconds = () => Math.floor(Date.now() / 1000);

export type Claims = Record<string, unknown>;

const grantSchema = z.object({
  person: z.enum(personKeys),
  clientId: z.string(),
  scope: z.string(),
  authTime: z.number().optional(),
});
/** Who signed in, to which client, and what it asked for. */
export type Grant = z.infer<typeof grantSchema>;

export async function createSigningKey(): Promise<JWK> {
  const key = await exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);
  return { ...key, kid: await calculateJwkThumbprint(key) };
}

export function createTokens(issuer: string, tenantId: string, signingKey: JWK) {
  const { kty, n, e, kid } = signingKey;
  const publicKey = { kty, n, e, kid, use: "sig" };

  function sign(seconds: number, claims: Claims): Promise<string> {
    const now = nowInSeconds();
    return new SignJWT({ iss: issuer, iat: now, nbf: now, exp: now + seconds, uti: randomUUID(), ...claims })
      .setProtectedHeader({ alg: "RS256", typ: "JWT", kid })
      .sign(signingKey);
  }

  function signFor(person: PersonKey, aud: string, claims: Claims): Promise<string> {
    const { id, name } = demoPeople[person];
    // As in Entra, the subject differs between applications and only `oid` identifies the person.
    const sub = createHash("sha256").update(`${aud}/${id}`).digest("base64url");
    return sign(tokenSeconds, { aud, sub, oid: id, tid: tenantId, name, ver: "2.0", ...claims });
  }

  return {
    keySet: { keys: [publicKey] },

    /** A token for the API, issued to the portal. A claim overridden with `undefined` is left out. */
    accessToken(person: PersonKey, overrides: Claims = {}): Promise<string> {
      const { roles } = demoPeople[person];
      const client = { azp: portalClientId, azpacr: "1", scp: apiScope };
      return signFor(person, apiClientId, { ...client, roles, auth_time: nowInSeconds(), ...overrides });
    },

    /** It has no roles, because they belong to the API's registration and not to the client's. */
    idToken: ({ person, clientId }: Grant, nonce?: string) => signFor(person, clientId, { nonce }),

    /** Signed rather than stored, so that a session outlives a restart. */
    refreshToken: ({ person, clientId, scope, authTime }: Grant) =>
      sign(refreshSeconds, { aud: issuer, person, clientId, scope, authTime }),

    readRefreshToken: (token: string): Promise<Grant | undefined> =>
      jwtVerify(token, publicKey, { issuer, audience: issuer }).then(
        ({ payload }) => grantSchema.parse(payload),
        () => undefined,
      ),
  };
}
export type Tokens = ReturnType<typeof createTokens>;
