import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse, stringify, TomlError } from "smol-toml";
import { isRecord } from "../../base/json.js";
import { CodexError } from "../../rpc/errors.js";
import { filterConfig } from "../config.js";

type Config = Record<string, unknown>;

/** Settings that often hold credentials. Any user of the machine can read a command line. */
const SECRET_KEYS = ["env", "set", "headers", "http_headers", "query_params", "experimental_bearer_token"];
/** In a file, these are relative to its folder. On the command line they would be relative to the current one. */
const PATH_KEYS = [
  ...["model_instructions_file", "experimental_compact_prompt_file", "model_catalog_json", "config_file"],
  ...["log_dir", "sqlite_home", "writable_roots", "path"],
];

/** The settings of `NAME.config.toml`. The app-server refuses `--profile`, so they reach it as overrides. */
export interface Profile {
  config: Config;
  /** All of `config` but its secrets, which each thread is given as it opens. */
  args: string[];
}

export function readProfile(name: string, codexHome: string): Profile {
  if (!/^[\w-]+$/.test(name)) throw refusal(`A profile has a plain name such as "work", not ${JSON.stringify(name)}.`);
  const config = withAbsolutePaths(readToml(join(codexHome, `${name}.config.toml`)), codexHome) as Config;
  const open = filterConfig(config, (path) => !isSecret(path));
  return { config, args: Object.entries(open).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]) };
}

function isSecret([table, ...keys]: string[]): boolean {
  // In other tables, such as `mcp_servers`, the first key is a name that the user has chosen.
  return keys.slice(table === "shell_environment_policy" ? 0 : 1).some((key) => SECRET_KEYS.includes(key));
}

function readToml(file: string): Config {
  try {
    return parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    // The parser's own message quotes the line, which may hold a secret.
    if (error instanceof TomlError) throw refusal(`${file}:${error.line}:${error.column} is not valid TOML.`);
    const { code } = error as NodeJS.ErrnoException;
    throw refusal(
      code === "ENOENT" ? `There is no such profile: ${file} is missing.` : `Cannot read ${file} (${code}).`,
    );
  }
}

function withAbsolutePaths(value: unknown, folder: string, key = ""): unknown {
  if (Array.isArray(value)) return value.map((entry) => withAbsolutePaths(entry, folder, key));
  if (typeof value === "string")
    return PATH_KEYS.includes(key) && !value.startsWith("~") ? resolve(folder, value) : value;
  if (!isRecord(value) || SECRET_KEYS.includes(key)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, entry]) => [name, withAbsolutePaths(entry, folder, name)]),
  );
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (!isRecord(value) || value instanceof Date) return stringify({ v: value }).slice("v = ".length).trim();
  return `{${Object.entries(value).map(([key, entry]) => `${inlineToml(key)}=${inlineToml(entry)}`)}}`;
}

function refusal(message: string): CodexError {
  return new CodexError("invalidOption", message);
}
