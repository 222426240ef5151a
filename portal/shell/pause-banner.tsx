"use client";

import { CirclePause } from "lucide-react";
import { useEffect, useState } from "react";
import type { Account } from "../../functions/contract/administration";
import { administration } from "../administration/pages";
import { mayAdminister } from "../administration/roles";
import { send } from "../api/browser";
import { Link } from "../ui/link";

const refreshMs = 30_000;

/** The layout is not rendered again as a person moves between pages, so this looks for itself. */
export function PauseBanner({ rendered }: { rendered?: Account }) {
  const [heard, setHeard] = useState<{ since?: Account; account: Account }>();
  const account = heard && heard.since === rendered ? heard.account : rendered;

  useEffect(() => {
    async function look() {
      const { value } = document.hidden ? {} : await send<Account>("GET", "/api/me");
      if (value) setHeard({ since: rendered, account: value });
    }
    const timer = setInterval(look, refreshMs);
    document.addEventListener("visibilitychange", look);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", look);
    };
  }, [rendered]);

  if (!account?.changesPaused) return null;
  return (
    <aside
      aria-label="Changes are paused"
      className="tone-warn flex justify-center gap-2 border-b border-tone-line bg-tone-soft px-4 py-2.5 text-sm"
    >
      <CirclePause className="mt-0.5 size-4 text-tone" />
      <p>
        <strong className="font-semibold">All changes are paused.</strong> Nothing is changed in Azure until an admin
        resumes them.{" "}
        {mayAdminister(account) && (
          <Link href={administration.href} className="link whitespace-nowrap">
            Go to resume
          </Link>
        )}
      </p>
    </aside>
  );
}
