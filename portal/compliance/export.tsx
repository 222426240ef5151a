import type { Query } from "../api/query";
import { ExportButtons } from "../ui/export-buttons";

export function Export({ sweep, filters }: { sweep: string; filters?: Query }) {
  const path = `/api/sweeps/${sweep}/export`;
  return <ExportButtons path={path} name={sweep} formats={["csv", "sarif", "json"]} filters={filters} />;
}
