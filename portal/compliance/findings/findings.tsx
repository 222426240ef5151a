import { Tags } from "lucide-react";
import { lacksTags } from "../../../functions/contract/change-set-lacks";
import { counted } from "../../../functions/contract/words";
import { mayRequestChanges } from "../../administration/roles";
import { gateway } from "../../api/gateway";
import { type Query, withQuery } from "../../api/query";
import { FailedPage } from "../../ui/failure";
import { ChoiceFilter, Filters, TextFilter } from "../../ui/filters";
import { Link } from "../../ui/link";
import { NoMatches } from "../../ui/no-matches";
import { Paging } from "../../ui/paging";
import { Export } from "../export";
import { sections } from "../paths";
import { benchmarkChoices, choices, type Results, subscriptionNames, titlesOf } from "../report";
import { changes, labelsOf, severityMarks, verdicts } from "../statuses";
import { ControlCard } from "./control-card";
import { FindingList } from "./finding-list";
import { FoldedFilters } from "./folded-filters";

const path = sections.Findings;
const { exempt: _, ...statuses } = labelsOf(verdicts);
const exemptChoices = { true: "Exempt only", false: "Not exempt" };

export async function Findings({ results, query }: { results: Results; query: Query }) {
  const { sweep, report, controls } = results;
  const { status, severity, benchmark, control, subscription, change, exempt, text, cursor } = query;
  const filters = { status, severity, benchmark, control, subscription, change, exempt, text };
  const { value: page, failure } = await gateway.findings(sweep.id, { ...filters, limit: "25", cursor });
  if (failure) return <FailedPage failure={failure} startOver={path} />;

  const subscriptions = subscriptionNames(report);
  const controlIds = Object.fromEntries(
    controls
      .map(({ id }) => id)
      .sort()
      .map((id) => [id, id]),
  );
  const { id, connection, startedAt, viewer } = sweep;
  const context = {
    sweep: { id, connection, startedAt, viewer },
    titles: titlesOf(controls),
    subscriptions,
    mayRequestChanges: mayRequestChanges((await gateway.me()).value),
  };

  return (
    <>
      {control && <ControlCard results={results} id={control} />}
      <FoldedFilters inForce={Object.values(filters).filter(Boolean).length}>
        <Filters path={path} filters={filters} within={{ sweep: id }}>
          <ChoiceFilter label="Verdict" name="status" value={status} choices={choices(statuses)} />
          <ChoiceFilter label="Severity" name="severity" value={severity} choices={choices(labelsOf(severityMarks))} />
          <ChoiceFilter
            label="Benchmark"
            name="benchmark"
            value={benchmark}
            choices={benchmarkChoices(report, benchmark)}
          />
          <ChoiceFilter label="Control" name="control" value={control} choices={choices(controlIds, control)} />
          <ChoiceFilter
            label="Subscription"
            name="subscription"
            value={subscription}
            choices={choices(subscriptions, subscription)}
          />
          <ChoiceFilter
            label="Change"
            name="change"
            value={change}
            choices={choices({ any: "Any change", ...labelsOf(changes) })}
          />
          <ChoiceFilter label="Exemption" name="exempt" value={exempt} choices={choices(exemptChoices)} />
          <TextFilter label="Search" name="text" value={text} placeholder="Name or reason" />
        </Filters>
      </FoldedFilters>
      {page.data.length > 0 ? (
        <section aria-label="Findings">
          <div className="mb-2.5 flex flex-wrap items-center justify-between gap-2.5">
            <h2 className="eyebrow">
              {page.total === undefined ? "Matches" : counted(page.total, "finding")}, most urgent first
            </h2>
            {viewer.mayFix && change !== "gone" && page.data.some(lacksTags) && (
              <Link
                href={withQuery("/compliance/fix-tags", { sweep: id, ...filters })}
                className="button ml-auto min-h-9 gap-1.5 px-2.5 py-0 text-xs lg:min-h-8"
              >
                <Tags className="size-4 text-muted" />
                Fix all missing tags
              </Link>
            )}
            {change !== "gone" && <Export sweep={id} filters={filters} />}
          </div>
          <FindingList findings={page.data} nextCursor={page.cursor} context={context} />
        </section>
      ) : (
        <NoMatches hasMore={page.cursor !== undefined} />
      )}
      {/* The sweep's gaps are at the top of the page. */}
      <Paging
        path={path}
        filters={{ sweep: id, ...filters }}
        cursor={cursor}
        page={{ cursor: page.cursor, gaps: [] }}
      />
    </>
  );
}
