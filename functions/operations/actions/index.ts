import type { Change } from "../../governance/operation/record";
import type { Action } from "./action";
import { requestAction } from "./request";
import { restartAction } from "./restart";
import { tagAction } from "./tag";

export const actions: Record<Change["action"], Action> = {
  tag: tagAction,
  restart: restartAction,
  request: requestAction,
};
