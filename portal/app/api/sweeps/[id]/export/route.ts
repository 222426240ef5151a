import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { respondWithFile } from "../../../../../api/result";

export async function GET(request: Request, { params }: RouteWithId): Promise<Response> {
  const query = Object.fromEntries(new URL(request.url).searchParams);
  return respondWithFile(await gateway.exportSweep((await params).id, query));
}
