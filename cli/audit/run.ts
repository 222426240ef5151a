type Gap = { first: number; last: number; line: number };

/** Follows numbers that should arrive once each and in order. It holds only the gaps, however many arrive. */
export class Run {
  readonly gaps: Gap[] = [];

  constructor(public next: number) {}

  take(number: number, line: number): "next" | "after a gap" | "reordered" | "duplicated" {
    if (number >= this.next) {
      const isNext = number === this.next;
      if (!isNext) this.gaps.push({ first: this.next, last: number - 1, line });
      this.next = number + 1;
      return isNext ? "next" : "after a gap";
    }
    const index = this.gaps.findIndex(({ first, last }) => first <= number && number <= last);
    const gap = this.gaps[index];
    if (!gap) return "duplicated";
    const rest = [
      { ...gap, last: number - 1 },
      { ...gap, first: number + 1 },
    ];
    this.gaps.splice(index, 1, ...rest.filter(({ first, last }) => first <= last));
    return "reordered";
  }
}
