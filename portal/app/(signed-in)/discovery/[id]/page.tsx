import type { RouteWithId } from "../../../../api/gateway";
import { discoveries } from "../../../../discovery/api";
import { DiscoveryPage } from "../../../../discovery/discovery-page";
import { FailedPage, NotFound } from "../../../../ui/failure";

export const metadata = { title: "Discovery" };

export default async function OneDiscovery({ params }: RouteWithId) {
  const { value, failure } = await discoveries.one((await params).id);
  if (failure?.status === 404) return <NotFound title="There is no such discovery" />;
  if (failure) return <FailedPage failure={failure} startOver="/discovery" />;
  return <DiscoveryPage key={value.id} initial={value} />;
}
