import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { respond } from "../../../../../api/result";

export async function POST(_request: Request, { params }: RouteWithId): Promise<Response> {
  return respond(await gateway.testChannel((await params).id));
}
