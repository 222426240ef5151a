import type { Party } from "./operation";

export const roles = ["Admin", "Approver", "Auditor"] as const;
export type Role = (typeof roles)[number];

/** A team's own approver role is an app role named Approver.<Team>. */
export const approverRolePattern = /^Approver(\.[\w.-]{1,100})?$/i;

/** The answer of `GET /v1/me`. */
export interface Person extends Party {
  /** Approver is among them for anyone who holds an approver role. */
  roles: Role[];
  /** The approver roles as Entra ID names them, which rules ask for. */
  approverRoles?: string[];
}
