import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { queryOf } from "../../../../../api/query";
import { respondWithFile } from "../../../../../api/result";

export async function GET(request: Request, { params }: RouteWithId): Promise<Response> {
  return respondWithFile(await gateway.tagSheet((await params).id, queryOf(request)));
}
