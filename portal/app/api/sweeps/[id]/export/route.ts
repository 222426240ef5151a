import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { queryOf } from "../../../../../api/query";
import { respondWithFile } from "../../../../../api/result";

export async function GET(request: Request, { params }: RouteWithId): Promise<Response> {
  const query = queryOf(request);
  return respondWithFile(await gateway.exportSweep((await params).id, query));
}
