import type { SettingsChange } from "../../codex/settings.js";
import type { Options } from "./options.js";
import { resumeChange, type SetupRequest } from "./request.js";
import type { SetupStep } from "./setup.js";
import type { SessionServers } from "./wanted.js";

/** What can be asked of an open session's setup. */
export type Configuration =
  | { type: "option"; id: string; value: unknown }
  /** Applied in order. One that does not apply is skipped. */
  | { type: "options"; options: SetupRequest["options"] }
  | { type: "model"; modelId: string }
  | { type: "settings"; change: SettingsChange }
  /** Only between turns. It reloads the thread even if the servers are the same. */
  | { type: "servers"; servers: SessionServers }
  | { type: "resume"; request: SetupRequest };

export function stepsFor(asked: Configuration, options: Options): SetupStep[] {
  switch (asked.type) {
    case "option":
      return [(wanted) => options.change(asked.id, asked.value, wanted)];
    case "options":
      return (asked.options ?? []).map(
        ({ id, value }) =>
          (wanted) =>
            options.changeIfValid(id, value, wanted),
      );
    case "model":
      return [(wanted) => options.changeModel(asked.modelId, wanted)];
    case "settings":
      return [() => ({ settings: asked.change })];
    case "servers":
      return [({ load }) => ({ load: { ...load, servers: asked.servers, generation: load.generation + 1 } })];
    case "resume":
      return [
        (wanted) => resumeChange(asked.request, wanted),
        ...stepsFor({ type: "options", options: asked.request.options }, options),
      ];
  }
}
