import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { respond } from "../../../../../api/result";

export async function POST(request: Request, { params }: RouteWithId): Promise<Response> {
  return respond(await gateway.previewTagFixes((await params).id, await request.text()));
}
