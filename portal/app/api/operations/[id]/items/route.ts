import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { queryOf } from "../../../../../api/query";
import { respond } from "../../../../../api/result";

export async function GET(request: Request, { params }: RouteWithId): Promise<Response> {
  return respond(await gateway.items((await params).id, queryOf(request)));
}
