import type { ReactNode } from "react";
import type { ConfigurationReview } from "../../functions/contract/administration";
import { Link } from "../ui/link";
import { Spinner } from "../ui/spinner";
import { Lines } from "./block";
import { changedLines } from "./changed-lines";
import { Diff } from "./diff";
import type { Saving } from "./saving";
import { Widenings } from "./widenings";

function Actions({ children }: { children: ReactNode }) {
  return <div className="sticky bottom-14 flex gap-3 bg-paper py-3 max-sm:*:grow lg:bottom-0">{children}</div>;
}

/** Ends a form. Nothing is saved before its diff has been shown. */
export function ReviewOrCancel({ saving, cancelPage }: { saving: Saving; cancelPage: string }) {
  return (
    <Actions>
      <button type="submit" disabled={saving.isBusy} className="button primary">
        {saving.isSending && <Spinner />}
        Review changes
      </button>
      <Link href={cancelPage} className="button">
        Cancel
      </Link>
    </Actions>
  );
}

interface Props {
  saving: Saving;
  review: ConfigurationReview;
  onSave(): void;
  onBack(): void;
}

export function Review({ saving: { base, isBusy, isSending }, review, onSave, onBack }: Props) {
  const isSame = changedLines(base.configuration, review.configuration).length === 0;
  return (
    <>
      <div className="grid grid-cols-1 gap-3">
        <p className="font-semibold empty:hidden">
          <Lines values={review.changes} />
        </p>
        <Widenings widenings={review.widenings} />
        <Diff
          label={`Your changes to version ${base.version}`}
          before={base.configuration}
          after={review.configuration}
        />
      </div>
      <Actions>
        <button type="button" disabled={isBusy || isSame} onClick={onSave} className="button primary">
          {isSending && <Spinner />}
          Save as version {base.version + 1}
        </button>
        <button type="button" disabled={isBusy} onClick={onBack} className="button">
          Keep editing
        </button>
      </Actions>
    </>
  );
}
