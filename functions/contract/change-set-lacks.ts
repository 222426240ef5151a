import type { Finding } from "./compliance";

/** A resource that fails required_tags. */
export interface Lack {
  resourceId: string;
  missing: string[];
}

export const lacksTags = ({ control, status, exemption }: Finding) =>
  control === "required_tags" && status === "fail" && !exemption;

export const lackOf = ({ resourceId, evidence }: Finding): Lack => ({
  resourceId,
  missing: evidence.map(({ property }) => property.replace(/^tags\./, "")),
});

export const lacksIn = (findings: Finding[]) => findings.filter(lacksTags).map(lackOf);

export const missingNames = (lacks: Lack[]) => [...new Set(lacks.flatMap(({ missing }) => missing))];
