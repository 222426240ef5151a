import type { RouteWithId } from "../../../../../api/gateway";
import { respond } from "../../../../../api/result";
import { discoveries } from "../../../../../discovery/api";

export async function POST(_request: Request, { params }: RouteWithId): Promise<Response> {
  return respond(await discoveries.cancel((await params).id));
}
