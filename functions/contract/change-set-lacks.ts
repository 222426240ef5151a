import type { Finding } from "./compliance";

/** A resource that fails required_tags. */
export interface Lack {
  resourceId: string;
  missing: string[];
}

export const lacksIn = (findings: Finding[]): Lack[] =>
  findings
    .filter(({ status, exemption }) => status === "fail" && !exemption)
    .map(({ resourceId, evidence }) => ({
      resourceId,
      missing: evidence.map(({ property }) => property.replace(/^tags\./, "")),
    }));

export const missingNames = (lacks: Lack[]) => [...new Set(lacks.flatMap(({ missing }) => missing))];
