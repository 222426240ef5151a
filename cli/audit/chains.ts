import type { AuditRecord } from "../../functions/contract/audit";
import type { Head } from "../../functions/contract/evidence";
import { type Report, span } from "./faults";
import { Run } from "./run";

interface Chain {
  first: number;
  last: number;
  /** The hashes that checkpoints have signed, by sequence. */
  signed: Map<number, string>;
  run?: Run;
  lastHash?: string;
  isRewritten?: boolean;
}

/** Holds records to the heads that checkpoints have signed. */
export class Chains {
  private readonly chains = new Map<string, Chain>();
  private readonly unlisted = new Set<string>();
  private lastPlace = { chain: "", place: "" };

  constructor(private readonly report: Report) {}

  get count(): number {
    return this.chains.size;
  }

  expect({ chain: id, first, last, hash }: Head): void {
    const chain: Chain = this.chains.get(id) ?? { first, last, signed: new Map() };
    chain.first = Math.min(chain.first, first);
    chain.last = Math.max(chain.last, last);
    // If two checkpoints disagree, no record can match both.
    chain.signed.set(last, (chain.signed.get(last) ?? hash) === hash ? hash : "");
    this.chains.set(id, chain);
  }

  check(record: AuditRecord, line: number): void {
    const { chain: id, sequence, previous, hash } = record;
    const name = `Record ${sequence} of chain ${id}`;
    const chain = this.chains.get(id);
    if (!chain || sequence < chain.first || sequence > chain.last) {
      if (!this.unlisted.has(id)) this.report("inserted", `${name} is in no checkpoint.`, line);
      this.unlisted.add(id);
      return;
    }

    chain.run ??= new Run(chain.first);
    const arrival = chain.run.take(sequence, line);
    if (arrival === "duplicated") this.report(arrival, `${name} is there more than once.`, line);
    else if (arrival === "reordered" || this.isOutOfPlace(record))
      this.report("reordered", `${name} comes after records that follow it.`, line);
    if (arrival === "duplicated" || arrival === "reordered") return;

    if (arrival === "next" && chain.lastHash !== undefined && previous !== chain.lastHash)
      this.report("edited", `${name} does not follow the one before it: one of them was given a new hash.`, line);
    if ((chain.signed.get(sequence) ?? hash) !== hash && !chain.isRewritten) {
      this.report("rewritten", `Chain ${id}, at or before record ${sequence}, is not what a checkpoint signed.`, line);
      chain.isRewritten = true;
    }
    chain.lastHash = hash;
  }

  finish(): void {
    for (const [id, { first, last, run }] of this.chains) {
      const lacks = (from: number, to: number) => `Chain ${id} lacks ${span("record", from, to)}`;
      if (!run) this.report("chain dropped", `${lacks(first, last)}, which is all of it.`);
      for (const gap of run?.gaps ?? []) {
        if (gap.first === first) this.report("cut off", `${lacks(first, gap.last)}, at its start.`, gap.line);
        else this.report("removed", `${lacks(gap.first, gap.last)}.`, gap.line);
      }
      if (run && run.next <= last) this.report("cut off", `${lacks(run.next, last)}, at its end.`);
    }
  }

  /** An export runs by hour, and within an hour by chain. */
  private isOutOfPlace({ time, chain }: AuditRecord): boolean {
    const before = this.lastPlace;
    this.lastPlace = { chain, place: `${time.slice(0, 13)} ${chain}` };
    return chain !== before.chain && this.lastPlace.place < before.place;
  }
}
