import type { ComplianceGap, Coverage, Finding, Table, TableState } from "../contract/compliance";
import { isObject } from "../governance/json";
import { coverageGaps } from "./coverage";
import type { Evaluator } from "./evaluator";
import { distinctFindings } from "./findings";
import { type Row, subscriptionOf, tableOf } from "./rows";

export interface Export {
  rows: Row[];
  /** False when a query in the file had, or may have had, more rows. */
  complete: boolean;
  /** What is wrong with each entry that was left out of `rows`. */
  skipped: string[];
}

interface Checked {
  findings: Finding[];
  gaps: ComplianceGap[];
  /** False when rows may be missing, because the file was cut off or some were skipped. */
  whole: boolean;
}

/** A row of `az resource list`, which is an index entry and not the resource's state. */
const isListing = (row: Row) => !isObject(row.properties) && row.subscriptionId === undefined;

/**
 * A file does not say which query made it. So it shows that a row does not exist only if it is not cut off and holds
 * other rows of that type from the same subscription; for role assignments, also some from above subscriptions.
 */
function coverageOf(rows: Row[], state: TableState): Coverage[] {
  const typesIn = new Map<string | null, Set<string>>();
  for (const row of rows) {
    const subscriptionId = subscriptionOf(row.id);
    const types = typesIn.get(subscriptionId) ?? new Set();
    typesIn.set(subscriptionId, isListing(row) ? types : types.add(row.type.toLowerCase()));
  }
  const above = [...(typesIn.get(null) ?? [])];
  const assignments = "microsoft.authorization/roleassignments";
  return [...typesIn].map(([subscriptionId, types]) => ({
    subscriptionId,
    tables: Object.fromEntries([...types, ...above].map((type) => [tableOf(type), state])),
    onlyTypes: [...types].filter((type) => type !== assignments || above.includes(assignments)),
  }));
}

const partialExport: ComplianceGap = {
  code: "PARTIAL_EXPORT",
  detail:
    "Resources may be missing: a query in the export stops before its last row, or has exactly one page " +
    "(100 or 1,000 rows) and no total.",
  hint: "Export whole answers, without --query. Fetch the other pages with --skip-token, and put a page on each line.",
};

const skippedGap = (skipped: string[]): ComplianceGap => ({
  code: "ROWS_SKIPPED",
  detail: `${skipped.length} of the rows could not be checked. The first: ${skipped[0]}`,
  hint: "Every row needs a resource id in 'id', and a 'type'. Mend or remove the others.",
});

const listingGap = (count: number): ComplianceGap => ({
  code: "ROWS_WITHOUT_PROPERTIES",
  detail: `${count} of the rows have no properties, like those of \`az resource list\`, and cannot be evaluated.`,
  hint: 'Export with `az graph query -q "resources" --first 1000`.',
});

/** Gaps for the tables that the controls read and that the file has nothing of for a subscription. */
function missingTables(coverage: Coverage[], needed: Table[]): ComplianceGap[] {
  const subscriptions = coverage.filter(({ subscriptionId }) => subscriptionId !== null);
  const gaps = coverageGaps(
    subscriptions.length > 0 ? subscriptions : [{ subscriptionId: null, tables: {}, ...coverage[0] }],
    needed,
  );
  return gaps.filter(({ code }) => code === "TABLE_MISSING");
}

export function checkExport(file: Export, evaluator: Evaluator): Checked {
  const whole = file.complete && file.skipped.length === 0;
  const coverage = coverageOf(file.rows, whole ? "whole" : "partial");
  const rows = file.rows.map((row) => (isListing(row) ? { id: row.id, type: row.type } : row));
  const listed = file.rows.filter(isListing).length;
  const findings = evaluator.evaluate(rows, coverage);
  const hasRepeats = new Set(rows.map(({ id }) => id.toLowerCase())).size < rows.length;
  return {
    findings: hasRepeats ? [...distinctFindings(findings).values()] : findings,
    whole,
    gaps: [
      ...(file.complete ? [] : [partialExport]),
      ...(file.skipped.length > 0 ? [skippedGap(file.skipped)] : []),
      ...(listed > 0 ? [listingGap(listed)] : []),
      ...missingTables(
        coverage,
        evaluator.plan.map(({ table }) => table),
      ),
    ],
  };
}
