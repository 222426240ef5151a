import type { Load, Related } from "../../../functions/contract/impact";
import { counted, lastSegment } from "../../../functions/contract/words";

const figure = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** For example "3 resources inside it would be deleted". */
export function relatedSentence({ relation, fate, count, types }: Related): string {
  const resources = counted(count, "resource");
  if (relation === "dependents") return `${resources} ${count === 1 ? "refers" : "refer"} to it and may stop working`;
  if (relation === "contents") return `${resources} inside it would be ${fate}`;
  if (relation === "attached") {
    const attached = counted(count, "attached resource");
    return fate === "deleted" ? `${attached} would be deleted with it` : `${attached} would be kept`;
  }
  const parts = counted(count, types.every(({ type }) => /\/slots$/i.test(type)) ? "slot" : "child resource");
  return fate === "deleted" ? `${parts} would be deleted with it` : `${parts} would be left alone`;
}

/** A few by name, and many by type. */
export function relatedSample({ count, items, types }: Related): string {
  if (count <= 3) return items.map(({ id }) => lastSegment(id)).join(", ");
  const shown = types.slice(0, 4);
  const others = shown.reduce((left, one) => left - one.count, count);
  const names = shown.map((one) => `${figure.format(one.count)} × ${lastSegment(one.type)}`);
  return [...names, ...(others > 0 ? [counted(others, "other")] : [])].join(", ");
}

export function loadFigure({ unit, aggregation, points }: Load): string {
  const values = points.filter((point) => point !== null);
  if (values.length === 0) return "no data";
  const sum = values.reduce((total, value) => total + value, 0);
  if (aggregation === "total") return figure.format(sum);
  const shown = (value: number) => `${figure.format(value)}${unit === "percent" ? "%" : ""}`;
  return `${shown(sum / values.length)} (peak ${shown(Math.max(...values))})`;
}
