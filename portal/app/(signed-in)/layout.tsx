import { type ReactNode, Suspense } from "react";
import { mayInspect } from "../../administration/roles";
import { gateway } from "../../api/gateway";
import { Account } from "../../shell/account";
import { Brand } from "../../shell/brand";
import { Navigation } from "../../shell/navigation";
import { PauseBanner } from "../../shell/pause-banner";
import { SiteNotice } from "../../shell/site-notice";
import { JumpLink } from "../../ui/jump-link";
import { Link } from "../../ui/link";

async function NavigationByRole() {
  const { value: person } = await gateway.me();
  return <Navigation showsAdministration={mayInspect(person)} />;
}

async function Pause() {
  return <PauseBanner rendered={(await gateway.me()).value} />;
}

export default function SignedInLayout({ children }: { children: ReactNode }) {
  return (
    <div className="min-h-dvh lg:grid lg:grid-cols-[14rem_minmax(0,1fr)]">
      <header className="flex items-center justify-between gap-4 bg-surface px-4 max-lg:h-13 max-lg:border-b lg:sticky lg:top-0 lg:h-dvh lg:flex-col lg:items-stretch lg:gap-6 lg:border-r lg:px-3 lg:pt-5 lg:pb-3">
        <JumpLink to="content" className="button fixed top-1 left-2 z-20 not-focus:-translate-y-20">
          Skip to content
        </JumpLink>
        <Link href="/" className="rounded-md lg:px-2">
          <Brand />
        </Link>
        <Suspense fallback={<Navigation />}>
          <NavigationByRole />
        </Suspense>
        <Account />
      </header>
      <div>
        <SiteNotice />
        <Suspense>
          <Pause />
        </Suspense>
        <main
          id="content"
          tabIndex={-1}
          className="outline-none mx-auto max-w-6xl px-4 pt-5 pb-24 sm:px-8 lg:px-10 lg:pt-9 lg:pb-16"
        >
          {children}
        </main>
      </div>
    </div>
  );
}
