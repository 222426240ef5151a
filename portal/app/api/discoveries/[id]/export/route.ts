import type { RouteWithId } from "../../../../../api/gateway";
import { respondWithFile } from "../../../../../api/result";
import { discoveries } from "../../../../../discovery/api";

export async function GET(request: Request, { params }: RouteWithId): Promise<Response> {
  const format = new URL(request.url).searchParams.get("format") ?? undefined;
  return respondWithFile(await discoveries.export((await params).id, { format }));
}
