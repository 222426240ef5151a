import type { ReactNode, Ref, SyntheticEvent } from "react";
import type { ConfigurationReview } from "../../functions/contract/administration";
import { Link } from "../ui/link";
import { Spinner } from "../ui/spinner";
import { Lines } from "./block";
import { changedLines } from "./changed-lines";
import { Diff } from "./diff";
import { Refused } from "./refused";
import type { Refusal, Saving } from "./saving";
import { Widenings } from "./widenings";

function Actions({ children }: { children: ReactNode }) {
  return <div className="sticky bottom-14 flex gap-3 bg-paper py-3 max-sm:*:grow lg:bottom-0">{children}</div>;
}

interface Props {
  /** It can take the focus, when a button that was pressed is about to go. */
  ref: Ref<HTMLDivElement>;
  saving: Saving;
  /** Set once the API has accepted what was typed. */
  review?: ConfigurationReview;
  refusal?: Refusal;
  afterConflict: string;
  cancelPage: string;
  onReview(): void;
  onSave(): void;
  onBack(): void;
  children: ReactNode;
}

/** First the fields and then their diff, without which nothing is saved. */
export function EditThenReview({
  ref,
  review,
  refusal,
  afterConflict,
  cancelPage,
  onReview,
  children,
  ...rest
}: Props) {
  const { isBusy, isSending } = rest.saving;

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    onReview();
  }

  return (
    <div ref={ref} tabIndex={-1} aria-busy={isBusy} className="outline-none">
      <div className="mb-4 grid grid-cols-1 gap-3 empty:hidden">
        <Refused refusal={refusal} afterConflict={afterConflict} />
      </div>
      {review ? (
        <Review review={review} {...rest} />
      ) : (
        <form onSubmit={submit}>
          {children}
          <Actions>
            <button type="submit" disabled={isBusy} className="button primary">
              {isSending && <Spinner />}
              Review changes
            </button>
            <Link href={cancelPage} className="button">
              Cancel
            </Link>
          </Actions>
        </form>
      )}
    </div>
  );
}

type ReviewProps = Required<Pick<Props, "saving" | "review" | "onSave" | "onBack">>;

function Review({ saving: { base, isBusy, isSending }, review, onSave, onBack }: ReviewProps) {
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
