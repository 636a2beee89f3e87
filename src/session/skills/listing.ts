import type { UserInput } from "../../codex/generated/protocol.js";
import type { CodexClient } from "../codex-client.js";
import type { Command } from "../updates.js";

export type Skill = Extract<Command, { type: "skill" }> & {
  /** Set for a skill of an additional directory, which Codex does not tell the model of: when to use it. */
  unlistedUse?: string | undefined;
};

/** The skills that are on disk now. The first folder is the session's own, and wins where a name is taken twice. */
export async function listSkills(codex: CodexClient, folders: string[]): Promise<Skill[]> {
  const { data } = await codex.request("skills/list", { cwds: folders, forceReload: true });
  const byName = new Map<string, Skill>();
  for (const [index, { skills }] of data.entries()) {
    for (const skill of skills) {
      // A command's name cannot hold a space.
      const name = skill.name.replace(/\s+/g, "-");
      if (!skill.enabled || byName.has(name)) continue;
      const description = skill.interface?.shortDescription ?? skill.shortDescription ?? skill.description;
      const unlistedUse = index > 0 ? skill.description : undefined;
      byName.set(name, { type: "skill", name, description, path: skill.path, unlistedUse });
    }
  }
  return [...byName.values()];
}

/** Takes the name with or without its `$`. */
export function skillInput(skills: Skill[], name: string): UserInput | undefined {
  const skill = skills.find((candidate) => candidate.name === name.replace(/^\$/, ""));
  return skill && { type: "skill", name: skill.name, path: skill.path };
}
