import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inspectPlugin } from "../../src/delegate/install.js";
import { configureFakeAgents } from "./support/direct.js";
import { createSite } from "./support/installed.js";
import { jobIdIn } from "./support/text.js";

describe("installing the plugin", { tags: ["loopback-namespace"] }, () => {
  let site;
  beforeAll(async () => {
    site = await createSite({}, () => ({ FAKE_API_KEY: "passed-on", UNLISTED: "withheld" }));
  });
  afterAll(() => site.close());

  test("says so when Codex has plugins turned off", async () => {
    await site.profile.configure({});
    expect(await site.cli(["plugin", "install"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("codex features enable plugins"),
    });
    expect((await site.cli(["plugin", "uninstall"])).stdout).toBe("The delegate plugin is not installed.\n");
  });

  test("works from a package that is then deleted, and uninstalling keeps the jobs", async () => {
    const { profile, cli } = site;
    await profile.configure({ features: { plugins: true } });
    const options = {
      codexHome: profile.codexHome,
      codexPath: site.codexPath,
      source: resolve("dist/plugin"),
      launch: ["node", "./delegate.mjs"],
    };
    const state = async () => (await inspectPlugin(options)).state;
    expect(await state()).toBe("absent");

    const modules = join(profile.root, "my project", "node_modules");
    mkdirSync(join(modules, "codex-bridge"), { recursive: true });
    for (const name of ["dist", "package.json"]) cpSync(name, join(modules, "codex-bridge", name), { recursive: true });
    symlinkSync(resolve("node_modules/@openai"), join(modules, "@openai"));
    const install = () => cli(["plugin", "install"], { program: join(modules, "codex-bridge", "dist", "cli.cjs") });
    expect(await install()).toMatchObject({ code: 0, stdout: expect.stringContaining("$delegate:setup") });
    expect(await state()).toBe("current");
    configureFakeAgents(profile);
    expect(await state()).toBe("outdated");
    await install();
    expect(await state()).toBe("current");
    rmSync(modules, { recursive: true });

    const codex = await site.startCodex();
    const thread = await codex.startThread({ cwd: profile.workspace });
    const text = await site.use(
      thread,
      "rescue",
      { agent: "fake", task: "ENV" },
      "$delegate:adversarial-review the cache",
    );
    expect(text).toContain("FAKE_API_KEY");
    expect(text).not.toContain("UNLISTED");

    const [{ body, userTexts }] = site.model.requests;
    expect(userTexts.join()).toContain("Call the `adversarial_review` tool");
    expect(JSON.stringify(body.input).match(/delegate:[a-z-]+(?=: \(file)/g)).toEqual(["delegate:rescue"]);
    expect(
      body.tools
        .find(({ name }) => name === "mcp__delegate")
        .tools.map(({ name }) => name)
        .sort()
        .join(" "),
    ).toBe("adversarial_review cancel rescue result review setup status transfer undo");
    const { data } = await codex.request("skills/list", { cwds: [profile.workspace] });
    expect(data[0].skills.filter(({ name }) => name.startsWith("delegate:"))).toHaveLength(9);

    // An upgrade deletes the version that this thread's server came from.
    const cache = join(profile.codexHome, "plugins", "cache");
    renameSync(cache, `${cache}.away`);
    expect(await site.use(thread, "rescue", { agent: "fake", task: "Work" })).toMatch(/Finished$/);
    renameSync(`${cache}.away`, cache);

    const config = join(profile.codexHome, "config.toml");
    const documented = /```toml\n(\[plugins.*?)```/s.exec(readFileSync("docs/delegate.md", "utf8"))[1];
    const plain = readFileSync(config, "utf8");
    writeFileSync(config, plain + documented);
    const asked = [];
    const decline = ({ message }) => asked.push(message) && { action: "decline", content: null, _meta: null };
    const careful = await codex.startThread({
      cwd: profile.workspace,
      handlers: { "mcpServer/elicitation/request": decline },
    });
    expect(await site.use(careful, "rescue", { agent: "fake", task: "Work" })).toMatch(/^The call failed/);
    expect(asked).toEqual([expect.stringContaining("rescue")]);

    expect(await cli(["plugin", "uninstall"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`remain in ${site.data}.`),
    });
    expect(await site.use(thread, "rescue", { agent: "fake", task: "Work" })).toMatch(
      /was removed.*Start a new Codex session\.$/,
    );
    await codex.close();
    expect(await state()).toBe("absent");
    expect(readFileSync(join(profile.codexHome, "config.toml"), "utf8")).not.toMatch(/delegate@|marketplaces\./);
    expect((await cli(["jobs", "--all"])).stdout).toContain(jobIdIn(text));
  });

  test("uninstalls after its data was deleted, and with plugins turned off", async () => {
    const config = join(site.profile.codexHome, "config.toml");
    await site.cli(["plugin", "install"]);
    rmSync(site.data, { recursive: true });
    writeFileSync(config, readFileSync(config, "utf8").replace("plugins = true", "plugins = false"));
    expect(await site.cli(["plugin", "uninstall"])).toMatchObject({ code: 0, stderr: "" });
    expect(readFileSync(config, "utf8")).not.toContain("marketplaces.");
    expect((await site.cli(["plugin", "uninstall"])).stdout).toContain("is not installed");
  });
});
