import { Block } from "../../../administration/block";
import { AddLink } from "../../../administration/entry-page";
import { rules } from "../../../administration/kinds";
import { administrationPage } from "../../../administration/page";
import { administration } from "../../../administration/pages";
import { RuleList } from "../../../rules/rule-list";
import { ShutdownScopes } from "../../../rules/shutdown-scopes";
import { PageHeader } from "../../../ui/page-header";

export const metadata = { title: "Approval rules" };

export default function RulesPage() {
  return administrationPage("inspect", ({ view: { configuration }, isAdmin }) => (
    <>
      <PageHeader title="Approval rules" parent={administration} aside={isAdmin && <AddLink kind={rules} />}>
        {rules.lead}
      </PageHeader>
      <RuleList rules={configuration.approvalRules} isAdmin={isAdmin} />
      <Block title="Shutdown scopes">
        <ShutdownScopes scopes={configuration.shutdownScopes} isAdmin={isAdmin} />
      </Block>
    </>
  ));
}
