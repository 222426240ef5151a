import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { respond } from "../../../../../api/result";

export async function PUT(request: Request, { params }: RouteWithId): Promise<Response> {
  return respond(await gateway.setChannelUrl((await params).id, await request.text()));
}
