import { gateway } from "../../../api/gateway";
import { respond } from "../../../api/result";

export async function GET(): Promise<Response> {
  return respond(await gateway.me());
}
