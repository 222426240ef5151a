import { auditOutcomeSchema } from "../../../../functions/contract/audit";
import { gateway } from "../../../api/gateway";
import { type PageWithQuery, readQuery } from "../../../api/query";
import { Exports } from "../../../audit/exports";
import { outcomes, RecordList } from "../../../audit/record-list";
import { apiQueryOf, viewChoices } from "../../../audit/views";
import { FailedPage } from "../../../ui/failure";
import { ChoiceFilter, Filters, TextFilter } from "../../../ui/filters";
import { JumpLink } from "../../../ui/jump-link";
import { NoMatches } from "../../../ui/no-matches";
import { PageHeader } from "../../../ui/page-header";
import { Paging } from "../../../ui/paging";

export const metadata = { title: "Audit log" };

const path = "/audit";
const outcomeChoices = {
  "": "Any",
  ...Object.fromEntries(auditOutcomeSchema.options.map((outcome) => [outcome, outcomes[outcome].label])),
};

export default async function AuditPage(props: PageWithQuery) {
  const { view, outcome, agent, person, target, operation, from, to, cursor } = await readQuery(props);
  const filters = { view, outcome, agent, person, target, operation, from, to };
  const query = apiQueryOf(filters);
  const { value: page, failure } = await gateway.audit({ ...query, cursor });
  if (failure) return <FailedPage failure={failure} startOver={path} />;

  return (
    <>
      <PageHeader
        title="Audit log"
        aside={
          <JumpLink to="export" className="button">
            Export
          </JumpLink>
        }
      >
        Every call, refusal and decision, newest first.
      </PageHeader>
      <Filters path={path} filters={filters}>
        <ChoiceFilter label="View" name="view" value={view} choices={viewChoices} />
        <ChoiceFilter label="Outcome" name="outcome" value={outcome} choices={outcomeChoices} />
        <TextFilter label="Agent" name="agent" value={agent} placeholder="Id or name" />
        <TextFilter label="Person" name="person" value={person} placeholder="Name" />
        <TextFilter label="Resource" name="target" value={target} placeholder="Name or id" />
        <TextFilter label="Operation" name="operation" value={operation} placeholder="Operation id" />
        <TextFilter label="From (UTC)" name="from" value={from} type="date" />
        <TextFilter label="To (UTC)" name="to" value={to} type="date" />
      </Filters>
      {page.data.length > 0 ? <RecordList records={page.data} /> : <NoMatches hasMore={page.cursor !== undefined} />}
      <Paging path={path} filters={filters} cursor={cursor} page={page} />
      <Exports query={query} />
    </>
  );
}
