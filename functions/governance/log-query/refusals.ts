import { Problem } from "../../contract/problem";
import { clip } from "../../contract/words";

const maxShownLength = 80;

export const shown = (text: string) => clip(text, maxShownLength);

export const denied = (cause: string, remedy: string) => new Problem("SCOPE_DENIED", `The query ${cause}.`, remedy);

export const malformed = (cause: string, remedy: string) =>
  new Problem("INVALID_ARGUMENTS", `The query ${cause}.`, remedy);

export const reachesOutside = (construct: string) =>
  denied(
    `uses ${construct}, which can read outside the workspace or resource that it was sent to`,
    "Name this target's own tables directly. To read another workspace or resource, send a separate query to it.",
  );

export const unnamedTables = (construct: string) =>
  denied(
    `uses ${construct}, so what it would read cannot be checked`,
    'Name each table in full, as in: union Event, Syslog; search in (Event, Syslog) "text"; Event | search "text".',
  );
