import type { Route } from "../arm/call";
import { readable } from "../arm/guards";
import { isRunning } from "../estate/power";
import { propertiesOf } from "../estate/row";

const ending = "/providers/Microsoft.ResourceHealth/availabilityStatuses/current";

const available = {
  availabilityState: "Available",
  title: "Available",
  summary: "There aren't any known Azure platform problems affecting this resource.",
};
const stopped = {
  availabilityState: "Unavailable",
  title: "Stopped",
  summary: "This resource was stopped by an authorized user or process.",
};

/** What runs is available, unless the estate has a `healthresources` row that says otherwise. */
export const healthRoutes: Route[] = [
  {
    method: "GET",
    on: ["resource"],
    ending,
    versionsOf: "Microsoft.ResourceHealth/availabilityStatuses",
    handle(call) {
      const row = readable(call, "Microsoft.ResourceHealth/availabilityStatuses/current/read");
      const stated = call.azure.estate.get(call.target.key + ending.toLowerCase());
      const status = stated ? propertiesOf(stated) : isRunning(row) ? available : stopped;
      return {
        body: {
          id: row.id + ending,
          name: "current",
          type: "Microsoft.ResourceHealth/AvailabilityStatuses",
          location: row.location,
          properties: { reportedTime: new Date().toISOString(), ...status },
        },
      };
    },
  },
];
