import { entryPage } from "../../../../administration/entry-page";
import { schedules } from "../../../../administration/kinds";
import type { PageWithQuery } from "../../../../api/query";
import { ScheduleForm } from "../../../../schedules/schedule-form";

export const metadata = { title: "Schedule" };

export default function ScheduleFormPage(page: PageWithQuery) {
  return entryPage(page, schedules, (props) => <ScheduleForm {...props} />);
}
