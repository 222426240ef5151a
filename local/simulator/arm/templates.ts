import JSON5 from "json5";
import { z } from "zod";
import { parseId, type ResourceId } from "../estate/ids";
import { isObject } from "../estate/row";
import { azureError, notSimulated } from "../wire/reply";
import type { Call } from "./call";
import { checked, jsonBodyOf } from "./mutation";

const named = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value).default({});
const resourceSchema = z.looseObject({ type: z.string(), name: z.string(), apiVersion: z.string() });
const templateSchema = z.object({
  parameters: named(z.object({ type: z.string(), defaultValue: z.unknown().optional() })),
  variables: named(z.unknown()),
  resources: z.array(resourceSchema),
  outputs: named(z.object({ type: z.string(), value: z.unknown() })),
});
const requestSchema = z.object({
  properties: z.object({
    mode: z
      .string()
      .toLowerCase()
      .pipe(z.enum(["incremental", "complete"])),
    parameters: named(z.object({ value: z.unknown() })),
    template: templateSchema.optional(),
  }),
});

/** Resource Manager takes comments and unquoted names, and az sends both. */
function parseLeniently(text: string): unknown {
  try {
    return JSON5.parse(text);
  } catch {
    return undefined;
  }
}

const invalidTemplate = (why: string) =>
  azureError(400, "InvalidTemplate", `Deployment template validation failed: '${why}'.`);

/** Replaces each expression with what it names. */
function evaluate(value: unknown, names: Map<string, unknown>, within: string[] = []): unknown {
  if (Array.isArray(value)) return value.map((item) => evaluate(item, names, within));
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, evaluate(item, names, within)]));
  }
  if (typeof value !== "string" || !/^\[.*\]$/s.test(value)) return value;
  if (value.startsWith("[[")) return value.slice(1);
  const expression = value.slice(1, -1).trim().toLowerCase();
  if (within.includes(expression)) throw invalidTemplate(`${value} refers to itself`);
  if (names.has(expression)) return evaluate(names.get(expression), names, [...within, expression]);
  if (/^(parameters|variables)\('[^']*'\)$/.test(expression)) throw invalidTemplate(`${value} is not found`);
  throw notSimulated(`the template expression ${value}`);
}

function targetOf(group: ResourceId, resource: z.infer<typeof resourceSchema>): ResourceId {
  const unknown = ["copy", "condition", "resources", "scope", "resourceGroup"].find((field) => field in resource);
  if (unknown) throw notSimulated(`'${unknown}' in a template's resource`);
  if (/^microsoft\.resources\//i.test(resource.type)) throw notSimulated(`${resource.type} in a template`);
  const [namespace, ...types] = resource.type.split("/");
  const names = resource.name.split("/");
  const id = parseId([group.id, "providers", namespace, ...types.flatMap((type, at) => [type, names[at]])].join("/"));
  if (id && names.length === types.length) return id;
  throw invalidTemplate(`The name '${resource.name}' and the type '${resource.type}' have incorrect segment lengths`);
}

/** What a deployment to a resource group asks for, with its expressions worked out. */
export function planOf(call: Call, group: ResourceId) {
  const { mode, parameters, template } = checked(requestSchema, jsonBodyOf(call, parseLeniently)).properties;
  if (!template) throw notSimulated("linked templates");
  const names = new Map<string, unknown>([
    ["resourcegroup().location", call.azure.estate.get(group.key)?.location],
    ["resourcegroup().name", group.name],
  ]);
  for (const [name, value] of Object.entries(template.variables))
    names.set(`variables('${name}')`.toLowerCase(), value);
  for (const [name, { defaultValue }] of Object.entries(template.parameters)) {
    const value = parameters[name]?.value ?? defaultValue;
    if (value === undefined) throw invalidTemplate(`The value for the template parameter '${name}' is not provided`);
    names.set(`parameters('${name}')`.toLowerCase(), value);
  }
  const resources = template.resources.map(({ dependsOn: _, ...resource }) => {
    const body = checked(resourceSchema, evaluate(resource, names));
    return { target: targetOf(group, body), body };
  });
  return { isComplete: mode === "complete", resources, outputs: evaluate(template.outputs, names) };
}

export type Plan = ReturnType<typeof planOf>;
