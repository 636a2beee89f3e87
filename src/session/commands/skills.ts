import type { UserInput } from "../../codex/generated/protocol.js";
import type { CodexClient } from "../codex-client.js";
import type { Command } from "../updates.js";

export type Skill = Extract<Command, { type: "skill" }>;

export async function listSkills(codex: CodexClient, cwd: string): Promise<Skill[]> {
  const { data } = await codex.request("skills/list", { cwds: [cwd] });
  const byName = new Map<string, Skill>();
  for (const skill of data.flatMap(({ skills }) => skills)) {
    // A command's name cannot hold a space.
    const name = skill.name.replace(/\s+/g, "-");
    const description = skill.interface?.shortDescription ?? skill.shortDescription ?? skill.description;
    if (skill.enabled && !byName.has(name)) byName.set(name, { type: "skill", name, description, path: skill.path });
  }
  return [...byName.values()];
}

/** Takes the name with or without its `$`. */
export function skillInput(skills: Skill[], name: string): UserInput | undefined {
  const skill = skills.find((candidate) => candidate.name === name.replace(/^\$/, ""));
  return skill && { type: "skill", name: skill.name, path: skill.path };
}
