import { gateway } from "../../../../api/gateway";
import { queryOf } from "../../../../api/query";
import { respond } from "../../../../api/result";

/** Joins the API's pages as they are wanted, so that only one is held at a time. */
export async function GET(request: Request): Promise<Response> {
  const query = queryOf(request);
  const readPage = await gateway.auditExporter(query);
  const { value: first, failure } = await readPage();
  if (failure) return respond({ failure });

  const encoder = new TextEncoder();
  let cursor = first.cursor;
  const body = new ReadableStream({
    start: (file) => file.enqueue(encoder.encode(first.data)),
    async pull(file) {
      if (!cursor) return file.close();
      const { value: page, failure } = await readPage(cursor);
      // Breaking the download is the only way left to say that the file is not whole.
      if (failure) throw new Error(`The audit export broke off: ${failure.detail}`);
      cursor = page.cursor;
      file.enqueue(encoder.encode(page.data));
    },
  });
  const [format, type] = query.format === "csv" ? ["csv", "text/csv"] : ["jsonl", "application/x-ndjson"];
  return new Response(body, {
    headers: {
      "content-type": `${type}; charset=utf-8`,
      "content-disposition": `attachment; filename="audit.${format}"`,
    },
  });
}
