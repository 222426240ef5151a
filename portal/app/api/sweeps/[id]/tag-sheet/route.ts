import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { respondWithFile } from "../../../../../api/result";

export async function GET(request: Request, { params }: RouteWithId): Promise<Response> {
  return respondWithFile(
    await gateway.tagSheet((await params).id, Object.fromEntries(new URL(request.url).searchParams)),
  );
}
