import { GitCommitVertical } from "lucide-react";
import type { VersionSummary } from "../../functions/contract/administration";
import { Lines } from "../administration/block";
import { ListRow } from "../ui/list-row";
import { Text } from "../ui/text";
import { Time } from "../ui/time";

const changesShown = 3;

export const versionPath = (version: number) => `/versions/${version}`;

export function SavedBy({ savedAt, savedBy }: VersionSummary) {
  return (
    <>
      <Text>{savedBy?.name}</Text>, {savedAt && <Time at={savedAt} />}
    </>
  );
}

function inBrief(changes: string[]): string[] {
  if (changes.length === 0) return ["Changed nothing"];
  const more = changes.length - changesShown;
  return more > 1 ? [...changes.slice(0, changesShown), `and ${more} more`] : changes;
}

export function VersionList({ versions }: { versions: VersionSummary[] }) {
  return (
    <ul aria-label="Versions" className="card divide-y overflow-hidden">
      {versions.map((summary) => (
        <ListRow key={summary.version} href={versionPath(summary.version)} Icon={GitCommitVertical}>
          <div className="shrink-0 sm:w-60">
            <p className="font-semibold">Version {summary.version}</p>
            <p className="mt-0.5 text-sm text-muted">
              <SavedBy {...summary} />
            </p>
          </div>
          <p className="min-w-0 grow text-sm">
            <Lines values={inBrief(summary.changes)} />
          </p>
        </ListRow>
      ))}
    </ul>
  );
}
