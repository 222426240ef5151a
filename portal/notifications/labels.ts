import type { ChannelView } from "../../functions/contract/notification";
import type { Kind } from "../administration/entry-page";

export const channels: Kind<"notifications"> = {
  list: "notifications",
  noun: "channel",
  parent: { href: "/notifications", label: "Notifications" },
  lead: "Where people hear of requests and findings. Its URL is set once it is saved.",
  whenRemoved: "Its URL is deleted too. It cannot be removed while a rule names it.",
};

export const kinds: Record<ChannelView["kind"], { label: string; hint: string }> = {
  teams: { label: "Microsoft Teams", hint: "A Workflows flow that starts when a Teams webhook request is received." },
  slack: { label: "Slack", hint: "An incoming webhook." },
  webhook: { label: "Signed webhook", hint: "JSON for a service of your own, signed as Standard Webhooks specifies." },
};

export const events: Record<ChannelView["events"][number], { label: string; hint: string }> = {
  requests: { label: "Requests", hint: "A request needs a person." },
  reminders: { label: "Reminders", hint: "Half of its time has passed." },
  outcomes: { label: "Outcomes", hint: "It has ended." },
  sweeps: { label: "Sweeps", hint: "A sweep found new failures, or could not run." },
};
