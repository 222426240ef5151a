"use client";

import { Download as DownloadIcon } from "lucide-react";
import { useState } from "react";
import { type Failure, fetchResult } from "../api/result";
import { FailedAction } from "./failure";
import { useIsHydrated } from "./hydration";
import { Spinner } from "./spinner";

interface Download {
  label: string;
  url: string;
  name: string;
}

const asBlob = { timeoutMs: 125_000, read: (response: Response) => response.blob() };

function save(content: Blob, name: string) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  // Safari reads it after the click has returned.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Fetched rather than linked, so that a refusal is shown here instead of being saved as the file. */
export function Downloads({ files }: { files: Download[] }) {
  const [fetching, setFetching] = useState<string>();
  const [failure, setFailure] = useState<Failure>();
  const isHydrated = useIsHydrated();

  async function download({ label, url, name }: Download) {
    if (fetching) return;
    setFetching(label);
    const result = await fetchResult(url, {}, asBlob);
    setFetching(undefined);
    setFailure(result.failure);
    if (result.value) save(result.value, name);
  }

  return (
    <>
      <div className="flex items-center gap-1.5">
        <span className="mr-0.5 text-xs font-medium text-muted">Export</span>
        {files.map((file) => (
          <button
            key={file.label}
            type="button"
            aria-label={`Export ${file.label}`}
            disabled={!isHydrated}
            onClick={() => download(file)}
            className="button min-h-9 gap-1.5 px-2.5 py-0 text-xs lg:min-h-8"
          >
            {fetching === file.label ? <Spinner /> : <DownloadIcon className="size-4 text-muted" />}
            {file.label}
          </button>
        ))}
      </div>
      <div className="w-full empty:hidden">
        <FailedAction lead="Not exported." failure={failure} />
      </div>
    </>
  );
}
