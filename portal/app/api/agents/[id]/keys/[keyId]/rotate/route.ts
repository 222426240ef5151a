import { gateway } from "../../../../../../../api/gateway";
import { respond } from "../../../../../../../api/result";

export async function POST(
  request: Request,
  { params }: { params: Promise<{ id: string; keyId: string }> },
): Promise<Response> {
  const { id, keyId } = await params;
  return respond(await gateway.rotateKey(id, keyId, await request.text()));
}
