import { gateway, type RouteWithId } from "../../../../../api/gateway";
import { respond } from "../../../../../api/result";

export async function GET(_: Request, { params }: RouteWithId): Promise<Response> {
  const { value: signed, failure } = await gateway.receipt((await params).id);
  if (failure) return respond({ failure });
  const name = `receipt-${encodeURIComponent(signed.receipt.operationId)}.json`;
  return new Response(`${JSON.stringify(signed, null, 2)}\n`, {
    headers: { "content-type": "application/json", "content-disposition": `attachment; filename="${name}"` },
  });
}
