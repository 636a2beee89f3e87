import { appendFileSync, chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createTestProfile } from "codex-bridge/testing";
import { beforeEach, describe, expect, test } from "vitest";
import { bundledCodexPath } from "../../src/codex/binary.js";
import { PINNED_CODEX_VERSION } from "../../src/codex/generated/methods.js";
import { CLI, execute } from "./program.js";

const KEY = "sk-dummy-0123456789abcdef";
const NEEDS_SIGN_IN = { model_provider: "openai" };

let profile;
let configFile;
beforeEach(async () => {
  profile = await createTestProfile();
  configFile = join(profile.codexHome, "config.toml");
  return () => profile.close();
});

/** Runs the program with no network at all, and fails if it so much as tries to send a packet. */
async function offline(args, { env = {}, before = "true" } = {}) {
  const counters = join(profile.root, "counters");
  const script = `${before} && "$@"; status=$?; grep ^Ip: /proc/net/snmp > "$0"; exit $status`;
  const result = await execute("unshare", ["-rn", "sh", "-c", script, counters, process.execPath, CLI, ...args], {
    env: { ...profile.env, ...env },
    cwd: profile.workspace,
  });
  const [names, counts] = readFileSync(counters, "utf8")
    .split("\n")
    .map((line) => line.split(" "));
  expect(["OutRequests", "OutNoRoutes"].map((name) => counts[names.indexOf(name)])).toEqual(["0", "0"]);
  return result;
}

/** The exit code, and the finding of each check. */
async function doctor({ args = [], ...options } = {}) {
  const { status, stdout, stderr } = await offline(["doctor", "--json", ...args], options);
  const { ok, findings } = JSON.parse(stdout);
  expect([ok, stderr]).toEqual([status === 0, ""]);
  expect(stdout).not.toContain(KEY.slice(-5));
  return { exit: status, ...Object.fromEntries(findings.map(({ check, ...finding }) => [check, finding])) };
}

const finding = (status, message = "", fix?) => ({
  status,
  message: expect.stringContaining(message),
  ...(fix && { fix: expect.stringContaining(fix) }),
});

function program(name, script) {
  mkdirSync(join(profile.root, "bin"), { recursive: true });
  writeFileSync(join(profile.root, "bin", name), `#!/bin/sh\n${script}\n`, { mode: 0o700 });
  return join(profile.root, "bin", name);
}

const onTmpfs = (options) =>
  `set -- unshare --mount sh -c 'mount -t tmpfs -o ${options} none "$CODEX_HOME" && exec "$@"' sh "$@"`;

const withNeovim = (script) => {
  program("nvim", script);
  return { PATH: join(profile.root, "bin") + delimiter + process.env.PATH };
};

describe("doctor", { tags: ["network-namespace"] }, () => {
  test("finds nothing wrong with a sound installation, and leaves the configuration alone", {
    tags: ["nvim"],
  }, async () => {
    mkdirSync(join(profile.codexHome, "codex-bridge/undo"), { recursive: true });
    writeFileSync(join(profile.codexHome, "codex-bridge/undo/copy"), Buffer.alloc(2 * 1024 ** 2));
    const config = readFileSync(configFile, "utf8");
    expect(await doctor()).toEqual({
      exit: 0,
      node: finding("ok", process.versions.node),
      codex: finding("ok", `${PINNED_CODEX_VERSION} at ${bundledCodexPath()}`),
      config: finding("ok", configFile),
      "sign-in": finding("ok", "needs no OpenAI sign-in"),
      sandbox: finding("ok", "its write was blocked"),
      plugin: finding("skipped", "codex-bridge plugin install"),
      daemon: finding("skipped", "--shared starts it"),
      undo: finding("ok", "2.0 MB of snapshots"),
      neovim: finding("ok", "loads the plugin"),
    });
    expect(readFileSync(configFile, "utf8")).toBe(config);
  });

  test.each([
    ["a missing Codex", () => ({ CODEX_PATH: join(profile.root, "absent") }), "absent", "Correct CODEX_PATH"],
    ["a missing profile", () => ({ CODEX_HOME: join(profile.root, "absent") }), "absent", "Create the folder"],
    [
      "an old Codex",
      () => ({ CODEX_PATH: program("old", `read _; echo '{"id":1,"result":{"userAgent":"x/0.99.0"}}'; cat`) }),
      "0.99.0 is too old",
      "the bundled Codex",
    ],
  ])("%s is an error, and what depends on it is skipped", async (_, env, message, fix) => {
    expect(await doctor({ env: env() })).toMatchObject({
      exit: 1,
      codex: finding("error", message, fix),
      ...Object.fromEntries(["config", "sign-in", "sandbox", "plugin"].map((check) => [check, finding("skipped")])),
    });
  });

  // In a further user namespace, not even root overrules a file's mode.
  const UNPRIVILEGED = 'set -- unshare --user "$@"';
  test.each([
    ["a read-only folder", `chmod 500 "$CODEX_HOME" && ${UNPRIVILEGED}`, "codex is read-only", "permissions"],
    [
      "a read-only database",
      `(umask 277 && : > "$CODEX_HOME/state_5.sqlite") && ${UNPRIVILEGED}`,
      "state_5.sqlite is read-only",
      "permissions",
    ],
    ["a read-only file system", onTmpfs("ro"), "read-only file system", "Mount it writable"],
    ["a full disk", onTmpfs("nr_inodes=1"), "no room left", "Free some space"],
  ])("%s in CODEX_HOME is named as the cause", { tags: ["loopback-namespace"] }, async (_, before, cause, fix) => {
    const { exit, codex } = await doctor({ before }).finally(() => chmodSync(profile.codexHome, 0o700));
    expect([exit, codex]).toEqual([1, finding("error", cause, fix)]);
    expect(codex.message).toContain("CODEX_HOME");
    expect(codex.fix).not.toContain("CODEX_PATH");
  });

  test("a Codex that a flag keeps from starting does not blame CODEX_PATH", async () => {
    const { codex } = await doctor({ args: ["--codex-arg=--no-such-flag"] });
    expect(codex).toEqual(finding("error", "--no-such-flag", "Correct your flags."));
  });

  test("a broken config.toml is an error with its line", async () => {
    writeFileSync(configFile, '# Mine\r\napproval_policy = "sometimes"\r\n');
    expect(await doctor()).toMatchObject({
      exit: 1,
      config: finding("error", `${configFile}:2:`, "Correct"),
      "sign-in": finding("skipped"),
    });
  });

  test("a malformed variable is named, and not quoted", async () => {
    const { config } = await doctor({ env: { DEFAULT_AUTH_REQUEST: KEY } });
    expect(config).toEqual(finding("error", "DEFAULT_AUTH_REQUEST", "unset it"));
  });

  test("a mistyped setting is a warning, which fails only with --strict", async () => {
    await profile.configure({ modle: "gpt-5.5" });
    expect(await doctor()).toMatchObject({ exit: 0, config: finding("warning", "`modle`", "Correct or remove") });
    const { status, stdout } = await offline(["doctor", "--strict"]);
    expect(status).toBe(1);
    expect(stdout).toMatch(/^warning {2}config {3}Codex is ignoring .*\n {18,}user .*`modle`.*\n {9}fix {6}Correct/m);
  });

  test("an untrusted project's own configuration is a warning", async () => {
    mkdirSync(join(profile.workspace, ".codex"));
    writeFileSync(join(profile.workspace, ".codex", "config.toml"), 'model = "other"\n');
    expect((await doctor()).config).toEqual(finding("warning", profile.workspace, "If you trust this project"));
  });

  test("tells a missing sign-in from a key that is only in the environment, and from a stored one", async () => {
    await profile.configure(NEEDS_SIGN_IN);
    expect(await doctor()).toMatchObject({ exit: 1, "sign-in": finding("error", "Not signed in", "login") });
    expect((await doctor({ env: { OPENAI_API_KEY: KEY } }))["sign-in"]).toEqual(finding("warning", "api-key", "login"));
    writeFileSync(join(profile.codexHome, "auth.json"), JSON.stringify({ OPENAI_API_KEY: KEY }));
    expect(await doctor()).toMatchObject({ exit: 0, "sign-in": finding("ok", "API key") });
  });

  test("a sandbox that cannot start is an error", async () => {
    // This limit belongs to the test's own user namespace.
    const { exit, sandbox } = await doctor({ before: "echo 0 > /proc/sys/user/max_user_namespaces" });
    expect([exit, sandbox]).toEqual([1, finding("error", "No command can run", "user namespaces")]);
  });

  test("a Neovim that is too old is a warning", async () => {
    const { exit, neovim } = await doctor({ env: withNeovim("echo NVIM v0.9.5") });
    expect([exit, neovim]).toEqual([0, finding("warning", "0.9.5 is too old", "or newer")]);
  });

  test("with a ChatGPT account and Codex's online features, it follows the plugin and stays offline", async () => {
    writeFileSync(configFile, "");
    await offline(["plugin", "install"]);
    const claims = { email: "user@example.com", "https://api.openai.com/auth": { chatgpt_account_id: "dummy" } };
    const token = `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.dummy`;
    const tokens = { id_token: token, access_token: token, refresh_token: "dummy", account_id: "dummy" };
    writeFileSync(join(profile.codexHome, "auth.json"), JSON.stringify({ tokens, last_refresh: new Date(0) }));
    expect(await doctor()).toMatchObject({ "sign-in": finding("ok", "ChatGPT"), plugin: finding("ok", "installed") });

    appendFileSync(join(profile.codexHome, "delegate.toml"), '[agents.opencode]\nenv_vars = ["NEW_KEY"]\n');
    expect((await doctor()).plugin).toEqual(finding("warning", "differs", "plugin install"));
    writeFileSync(configFile, readFileSync(configFile, "utf8").replace("enabled = true", "enabled = false"));
    expect((await doctor()).plugin).toEqual(finding("warning", "turned off", "plugin install"));
  });
});
