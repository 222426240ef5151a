import { Boxes, EyeOff } from "lucide-react";
import type { DiscoverySummary } from "../../functions/contract/discovery";
import { counted } from "../../functions/contract/words";
import { Badge } from "../ui/badge";
import { Disclosure } from "../ui/disclosure";
import { ListRow } from "../ui/list-row";
import { Text } from "../ui/text";
import { TimeAgo } from "../ui/time";

const shownAtOnce = 15;

export function Recent({
  discoveries,
  showsConnection,
}: {
  discoveries: DiscoverySummary[];
  showsConnection: boolean;
}) {
  const rows = discoveries.map(
    ({ id, groupName, subscriptionName, connection, startedBy, discoveredAt, resources, gaps }) => (
      <ListRow key={id} href={`/discovery/${id}`} Icon={Boxes}>
        <div className="min-w-0 grow">
          <p className="font-semibold">
            <Text>{groupName}</Text>
          </p>
          <p className="text-sm text-muted">
            <Text>{subscriptionName}</Text>
            {showsConnection && ` through ${connection}`} · {counted(resources, "resource")} · by{" "}
            <Text>{startedBy.name}</Text>
          </p>
        </div>
        <div className="flex shrink-0 items-center gap-3 text-sm text-muted">
          {gaps > 0 && <Badge label={counted(gaps, "gap")} Icon={EyeOff} tone="tone-warn" />}
          <TimeAgo at={discoveredAt} />
        </div>
      </ListRow>
    ),
  );
  return (
    <section aria-label="Recent discoveries" className="mt-7">
      <h2 className="eyebrow mb-2.5">Recent discoveries</h2>
      {rows.length === 0 ? (
        <p className="text-sm text-muted">
          None yet. Once a group has been discovered twice, its page shows what changed.
        </p>
      ) : (
        <ul className="card mb-2 divide-y">{rows.slice(0, shownAtOnce)}</ul>
      )}
      {rows.length > shownAtOnce && (
        <Disclosure label={`${rows.length - shownAtOnce} earlier`}>
          <ul className="card divide-y">{rows.slice(shownAtOnce)}</ul>
        </Disclosure>
      )}
    </section>
  );
}
