import { queryOf } from "../../../api/query";
import { respond } from "../../../api/result";
import { discoveries } from "../../../discovery/api";

export async function GET(request: Request): Promise<Response> {
  return respond(await discoveries.choices(queryOf(request)));
}
