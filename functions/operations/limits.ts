// What keeps a looping agent from flooding approvers or using up the tenant's Azure budget.
import { LRUCache } from "lru-cache";
import { Problem } from "../contract/problem";
import type { Agent } from "../governance/configuration";
import type { Load, OperationIndex } from "../store/operation-index";

const minuteMs = 60_000;
const raiseIt = "An administrator can raise the agent's limits.";

/** A token bucket for each agent, which holds a minute's calls. Each instance of the app has its own. */
export class CallRates {
  // A bucket that was left alone for a minute is full again.
  private readonly buckets = new LRUCache<string, { spent: number; at: number }>({ max: 100_000, ttl: minuteMs });

  /** Spends `calls` of the agent's allowance, or returns the refusal. */
  spend({ id, limits: { callsPerMinute } }: Agent, calls = 1, alreadySpent = 0): Problem | undefined {
    const now = performance.now();
    const { spent = 0, at = now } = this.buckets.get(id) ?? {};
    const total = Math.max(0, spent - ((now - at) * callsPerMinute) / minuteMs) + calls;
    if (total <= callsPerMinute) return void this.buckets.set(id, { spent: total, at: now });

    const limit = `Agent '${id}' may make ${callsPerMinute} calls a minute`;
    if (calls + alreadySpent > callsPerMinute)
      return new Problem(
        "LIMIT_REACHED",
        `${limit}, and this counts as ${calls + alreadySpent}.`,
        `Send fewer at once. ${raiseIt}`,
      );
    const retryAfterSeconds = Math.ceil(((total - callsPerMinute) * 60) / callsPerMinute);
    return new Problem("RATE_LIMITED", `${limit}.`, `Wait ${retryAfterSeconds} s. ${raiseIt}`, { retryAfterSeconds });
  }
}

/** Holds an agent to its limits on what it has open. Requests that race on different instances can each pass them once. */
export class OpenLimits {
  /** What this instance has let through but the index may not list yet. */
  private readonly admitted = new Set<Load & { id: string; agentId: string }>();

  constructor(private readonly index: OperationIndex) {}

  async admit(agent: Agent, request: Load & { id: string }, markOpen: () => Promise<void>): Promise<void> {
    const ahead = [...this.admitted].filter(({ agentId }) => agentId === agent.id);
    const own = { ...request, agentId: agent.id };
    this.admitted.add(own);
    try {
      const others = new Map([...ahead, ...(await this.index.listOpen(agent.id))].map((entry) => [entry.id, entry]));
      others.delete(request.id);
      checkLoad(agent, request, [...others.values()]);
      await markOpen();
    } finally {
      this.admitted.delete(own);
    }
  }
}

function checkLoad({ id, limits }: Agent, request: Load, others: Load[]): void {
  const refuse = (detail: string) =>
    new Problem("LIMIT_REACHED", `Agent '${id}' ${detail}.`, `Wait for some to end, or cancel some. ${raiseIt}`);
  if (request.asks && others.filter(({ asks }) => asks).length >= limits.pendingApprovals) {
    throw refuse(`already has ${limits.pendingApprovals} unfinished request(s) that need a person, which is its limit`);
  }
  const open = others.reduce((sum, { changes = 0 }) => sum + changes, 0);
  if (open + (request.changes ?? 0) > limits.openChanges) {
    throw refuse(`may have ${limits.openChanges} unfinished changes; it has ${open}, and this adds ${request.changes}`);
  }
}
