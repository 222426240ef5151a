import { None } from "../../../administration/block";
import { administrationPage } from "../../../administration/page";
import { administration } from "../../../administration/pages";
import { withTools } from "../../../administration/tools";
import { type PageWithQuery, readQuery } from "../../../api/query";
import { PageHeader } from "../../../ui/page-header";
import { Question } from "../../../what-if/question";

export const metadata = { title: "What if" };

export default async function WhatIfPage(page: PageWithQuery) {
  const { agent } = await readQuery(page);
  return administrationPage("inspect", ({ view }) => {
    const agents = view.configuration.agents.map(({ id }) => id);
    const first = agents.find((id) => id === agent) ?? agents[0];
    return withTools((tools) => (
      <>
        <PageHeader title="What if" parent={administration}>
          What would happen if an agent asked for this? Nothing is changed, and nobody is asked.
        </PageHeader>
        {first ? (
          <Question key={first} agents={agents} first={first} tools={tools} />
        ) : (
          <None>There is no agent to ask about yet.</None>
        )}
      </>
    ));
  });
}
