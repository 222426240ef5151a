import { ArrowRight, Check } from "lucide-react";
import type { ConfigurationView } from "../../functions/contract/administration";
import { connectionsOf } from "../administration/connections";
import { Link } from "../ui/link";

/** Leads an admin who has no agent yet to a first call. */
export function FirstRun({ view }: { view: ConfigurationView }) {
  const connections = connectionsOf(view).map(({ id }) => id);
  const isConnected = connections.length > 0;
  const steps = [
    {
      title: "Connect to Azure",
      text: isConnected
        ? `Done. Agents can use ${connections.join(", ")}.`
        : "A connection is the identity with which Countersign calls Azure. Agents never hold it.",
      action: { href: "/connections/edit", label: "Add a connection" },
    },
    {
      title: "Add an agent",
      text: "Say whom it acts for and what it may see. It starts with no right to change anything.",
      action: { href: "/new-agent", label: "Add an agent" },
    },
    { title: "Issue its key and make a call", text: "The key comes with a command that is ready to paste." },
  ];
  const current = isConnected ? 1 : 0;

  return (
    <section aria-labelledby="first-run" className="card p-5 sm:p-8">
      <h2 id="first-run" className="text-lg font-semibold tracking-tight">
        Set up your first agent
      </h2>
      <ol className="mt-5 grid gap-6">
        {steps.map(({ title, text, action }, index) => (
          <li key={title} aria-current={index === current ? "step" : undefined} className="flex gap-4">
            <span
              className={`${index < current ? "tone-good" : index === current ? "tone-accent" : "tone-neutral"} grid size-8 shrink-0 place-items-center rounded-full border border-tone-line bg-tone-soft text-sm font-semibold text-tone`}
            >
              {index < current ? <Check className="size-4" /> : index + 1}
            </span>
            <div className="pt-1">
              <h3 className="font-semibold">{title}</h3>
              <p className="mt-0.5 text-sm text-muted">{text}</p>
              {action && index === current && (
                <Link href={action.href} className="button primary mt-3">
                  {action.label}
                  <ArrowRight className="size-4" />
                </Link>
              )}
            </div>
          </li>
        ))}
      </ol>
    </section>
  );
}
