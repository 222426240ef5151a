import { fakeKey } from "../demo/place";
import { isObject, propertiesOf, property, type Row } from "../estate/row";
import { acceptedByCompute } from "./accepted";
import type { Call, Route } from "./call";
import { machineTypes } from "./compute";
import { mutate, newOperation, type Outcome } from "./mutation";

function action(types: string[], name: string, act: (call: Call, row: Row) => Outcome): Route[] {
  return types.map((type) => ({
    method: "POST",
    on: [type],
    ending: `/${name}`,
    handle: (call) => mutate(call, `${type}/${name}/action`, (row) => act(call, row)),
  }));
}

function setProperties({ azure }: Call, row: Row, changes: object): void {
  azure.estate.put([{ ...row, properties: { ...propertiesOf(row), ...changes } }]);
}

const powerTo = (power: string) => (call: Call, row: Row) => {
  const operation = { ...newOperation(call), meanwhile: { provisioningState: "Updating" } };
  const view = property(row, "extended.instanceView");
  const powerState = { code: `PowerState/${power}`, displayStatus: `VM ${power}`, level: "Info" };
  const instanceView = { ...(isObject(view) && view), powerState };
  if (!operation.error) setProperties(call, row, { extended: { instanceView } });
  return acceptedByCompute(call, row, operation);
};

const siteTo = (state: string) => (call: Call, row: Row) => {
  setProperties(call, row, { state });
  return { reply: {}, applied: true };
};

const siteTypes = ["Microsoft.Web/sites", "Microsoft.Web/sites/slots"];
const keys = ["key1", "key2"].map((keyName) => ({ keyName, value: fakeKey, permissions: "FULL" }));

export const actionRoutes: Route[] = [
  ...action(machineTypes, "start", powerTo("running")),
  ...action(machineTypes, "powerOff", powerTo("stopped")),
  ...action(machineTypes, "deallocate", powerTo("deallocated")),
  ...action(siteTypes, "start", siteTo("Running")),
  ...action(siteTypes, "stop", siteTo("Stopped")),
  ...action(["Microsoft.Storage/storageAccounts"], "listKeys", () => ({ reply: { body: { keys } }, applied: false })),
];
