import type { Azure } from "../../azure/client";
import { incarnationOf } from "../../azure/incarnation";
import { readResourceAt } from "../../azure/resource";
import { restartKindOf } from "../../azure/restarts";
import { Problem } from "../../contract/problem";
import { parseResourceId, type ResourceId, sameText } from "../../governance/resource-id";
import { parentFactsOf } from "../impact/parent-facts";
import type { Action } from "./action";

async function readWithState(azure: Azure, target: ResourceId) {
  const kind = restartKindOf(target);
  const resource = await readResourceAt(azure, target, kind.apiVersion, kind.expand);
  return { resource, state: kind.state.safeParse(resource.properties).data };
}

export const restartAction: Action = {
  async inspect(azure, { resourceId }) {
    const target = parseResourceId(resourceId);
    const { noun, running } = restartKindOf(target);
    const [{ resource, state }, parent] = await Promise.all([
      readWithState(azure, target),
      parentFactsOf(azure, target),
    ]);
    if (!running.some((runningState) => sameText(runningState, state ?? ""))) {
      throw new Problem(
        "TARGET_NOT_RUNNING",
        `The ${noun} ${target.name} cannot be restarted: ${state ? `its state is ${state}` : "Azure does not say that it is running"}.`,
        "A restart does not start what is stopped. Ask its owner to start it, or wait if it is busy.",
      );
    }
    const incarnation = await incarnationOf(azure, target, resource);
    return { incarnation, location: resource.location ?? undefined, state, tags: resource.tags ?? {}, ...parent };
  },

  preview({ resourceId }) {
    const target = parseResourceId(resourceId);
    const { noun, consequence } = restartKindOf(target);
    const name = target.parent ? `${target.name} of ${target.parent.name}` : target.name;
    return { summary: `Restart ${noun} ${name}`, consequence, changes: [] };
  },

  async observe(azure, { resourceId }) {
    return { observedState: (await readWithState(azure, parseResourceId(resourceId))).state ?? null };
  },

  unobserved: () => ({ observedState: null }),
  whatToCheck: "how long the target has been up",
};
