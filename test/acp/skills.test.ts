import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { codexPid, inBothVersions, sharedAgent, startMeddledAgent } from "./harness/index.js";

function writeSkill(project, name, description = `Does ${name}`) {
  const folder = join(project, ".agents", "skills", name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "SKILL.md"), `---\nname: ${name}\ndescription: ${description}\n---\nBody of ${name}\n`);
  return folder;
}

const offered = (view, name) =>
  view
    .of("available_commands_update")
    .at(-1)
    ?.availableCommands.find((command) => command.name === name)?.description;

inBothVersions("skills", (version) => {
  const shared = sharedAgent(version);
  const context = () => JSON.stringify(shared.model.requests.at(-1).body.input);

  test("those on offer follow the disk, also after a crash of Codex", async () => {
    const extra = shared.folder();
    const session = await shared.session({ additionalDirectories: [extra] });
    // This waits until the folders are watched.
    await session.prompt("/skills");
    const folder = writeSkill(session.cwd, "greet");
    await session.until((view) => offered(view, "$greet"));
    writeSkill(session.cwd, "greet", "Waves");
    await session.until((view) => offered(view, "$greet") === "Waves");
    shared.model.script(say("Hello"));
    await session.prompt("/$greet Ada");
    expect(context()).toContain("Body of greet");

    process.kill(codexPid(shared.agent), "SIGKILL");
    writeSkill(extra, "deploy");
    await session.until((view) => offered(view, "$deploy"));
    rmSync(folder, { recursive: true });
    await session.until((view) => !offered(view, "$greet"));
  });

  test("a replayed session finds one that was made while it was closed, and follows the disk again", async () => {
    const session = await shared.session();
    shared.model.script(say("One"));
    await session.prompt("Go");
    await session.close();
    writeSkill(session.cwd, "greet");
    const loaded = await shared.agent.resume(session, { replay: true });
    shared.model.script(say("Hello"));
    await loaded.prompt("/$greet Ada");
    expect(context()).toContain("Body of greet");
    expect(context()).not.toContain("/$greet");
    writeSkill(session.cwd, "deploy");
    await loaded.until((view) => offered(view, "$deploy"));
  });

  test("a session that is replayed beside another has its skills, and follows the disk when that has closed", async () => {
    const session = await shared.session();
    await session.close();
    writeSkill(session.cwd, "greet");
    const other = await shared.session({ cwd: session.cwd });
    const loaded = await shared.agent.resume(session, { replay: true });
    shared.model.script(say("Hello"));
    await loaded.prompt("/$greet Ada");
    expect(context()).toContain("Body of greet");
    await other.close();
    writeSkill(session.cwd, "deploy");
    await loaded.until((view) => offered(view, "$deploy"));
  });

  test("a replay beside another session does not wait for Codex to list them", async () => {
    const listing = join(shared.folder(), "listing");
    writeFileSync(listing, "");
    const { agent, profile, model } = await startMeddledAgent(version, { hold: { "skills/list": listing } });
    writeSkill(profile.workspace, "greet");
    const session = await agent.newSession();
    model.script(say("Hello"));
    await session.prompt("Hi");
    await session.close();
    await agent.newSession();

    rmSync(listing);
    const loaded = await agent.resume(session, { replay: true });
    if (version === 1) await loaded.until((view) => offered(view, "$greet"));
    else expect(loaded.response.availableCommands).toContainEqual(expect.objectContaining({ name: "$greet" }));
    writeFileSync(listing, "");
  });

  test("one that is made while the session opens is found", async () => {
    const released = join(shared.folder(), "released");
    const rules = { watch: ["skills/list"], hold: { "thread/start": released } };
    const { agent, profile, recorded } = await startMeddledAgent(version, rules);
    const opening = agent.newSession();
    await expect.poll(recorded, { timeout: 20_000 }).toHaveLength(1);
    // Time for Codex to answer the list, and then to report the change.
    await sleep(300);
    writeSkill(profile.workspace, "greet");
    await sleep(1000);
    writeFileSync(released, "");
    await (await opening).until((view) => offered(view, "$greet"));
  });

  test("the model is told once of an additional directory's skill, and only in that session", async () => {
    const extra = shared.folder();
    const path = join(writeSkill(extra, "deploy"), "SKILL.md");
    const [session, other] = [await shared.session({ additionalDirectories: [extra] }), await shared.session()];
    shared.model.script(say("One"), say("Two"), say("Three"));
    await session.prompt("Go");
    await session.prompt("/$deploy now");
    expect(context().split(`$deploy (${path}): Does deploy`)).toHaveLength(2);
    await other.prompt("Go");
    expect(context()).not.toContain("Does deploy");
  });
});
