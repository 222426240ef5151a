/** A refusal, with the code that the gateway gave. */
export class Refused extends Error {
  constructor(
    readonly code: string,
    detail: string,
  ) {
    super(`${code}: ${detail}`);
  }
}

/** `heard` is told the id of each call that was answered with success. */
export function apiOf(apiUrl: string, token: string, heard?: (callId: string) => void) {
  return async (method: string, path: string, body?: unknown) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const reply = await fetch(apiUrl + path, { method, headers, body: JSON.stringify(body) });
    const json = await reply.json();
    if (!reply.ok) {
      const { code, detail } = json.error?.data ?? json;
      throw new Refused(code, detail);
    }
    heard?.(String(reply.headers.get("x-request-id")));
    return json;
  };
}
export type Api = ReturnType<typeof apiOf>;
