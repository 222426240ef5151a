import { entryPage } from "../../../../administration/entry-page";
import { rules } from "../../../../administration/kinds";
import { mayChange, withTools } from "../../../../administration/tools";
import type { PageWithQuery } from "../../../../api/query";
import { RuleForm } from "../../../../rules/rule-form";

export const metadata = { title: "Rule" };

export default function RuleFormPage(page: PageWithQuery) {
  return entryPage(page, rules, (props) =>
    withTools((tools) => <RuleForm {...props} tools={tools.filter(mayChange)} />),
  );
}
