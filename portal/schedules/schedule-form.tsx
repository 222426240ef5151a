"use client";

import type { Schedule } from "../../functions/contract/administration";
import { connectionOptions } from "../administration/connections";
import { EntryForm, type EntryProps } from "../administration/form/entry-form";
import { bind, cronField, IdField, Section, timeZoneField, twoFields } from "../administration/form/parts";
import { unlessBlank, unlessEmpty } from "../administration/form/values";
import { AnyOf, TextField } from "../ui/fields";

type Draft = Required<Schedule>;

const draftOf = (schedule?: Schedule): Draft => ({ id: "", cron: "", timeZone: "", connections: [], ...schedule });

const scheduleOf = (draft: Draft) => ({
  ...draft,
  connections: unlessEmpty(draft.connections),
  timeZone: unlessBlank(draft.timeZone),
});

export function ScheduleForm(props: EntryProps<"schedules">) {
  return (
    <EntryForm {...props} list="schedules" draftOf={draftOf} entryOf={scheduleOf} homePage="/schedules">
      {(form) => (
        <Section title="When and what">
          <IdField form={form} isNew={!props.entry} placeholder="nightly" />
          <div className={twoFields}>
            <TextField label="Starts" placeholder="0 2 * * *" {...cronField} {...bind(form, "cron")} />
            <TextField {...timeZoneField} {...bind(form, "timeZone")} />
          </div>
          <AnyOf
            label="Connections"
            hint="With none ticked, all of them."
            options={connectionOptions(form.base)}
            {...bind(form, "connections")}
          />
        </Section>
      )}
    </EntryForm>
  );
}
