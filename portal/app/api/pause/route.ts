import { gateway } from "../../../api/gateway";
import { respond } from "../../../api/result";

export async function PUT(request: Request): Promise<Response> {
  return respond(await gateway.setPause(await request.text()));
}
