import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { respond } from "../../../../../api/result";

export async function GET(request: Request, { params }: RouteWithId): Promise<Response> {
  return respond(await gateway.items((await params).id, Object.fromEntries(new URL(request.url).searchParams)));
}
