import { groupRow, place, resource, subscriptionRow } from "../../../local/simulator/demo/place";

const tags = { env: "dev", owner: "platform-team" };
const groups = Array.from({ length: 20 }, (_, index) => place("Bench", `rg-${index}`, "westeurope", tags));

export const [listedGroup] = groups;
export const { subscriptionId } = listedGroup;

export const listed = Array.from({ length: 1000 }, (_, index) =>
  resource(listedGroup, "Microsoft.Storage/storageAccounts", `stbench${String(index).padStart(4, "0")}`, {}),
);

/** One subscription and 20 groups, of which the first holds 1,000 resources. */
export const estate = [subscriptionRow("Bench", tags), ...groups.map(groupRow), ...listed];
