import { respond } from "../../../api/result";
import { discoveries } from "../../../discovery/api";

export async function POST(request: Request): Promise<Response> {
  return respond(await discoveries.start(await request.text()));
}
