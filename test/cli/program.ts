import { execFile } from "node:child_process";
import { resolve } from "node:path";

export const CLI = resolve("dist/cli.cjs");

/** Runs a program to its end, whatever its exit code. */
export function execute(command, args, options = {}) {
  return new Promise((done) => {
    const child = execFile(command, args, options, (error, stdout, stderr) =>
      done({ status: error ? error.code : 0, stdout, stderr }),
    );
    child.stdin.end();
  });
}

export const cli = (args, options = {}) => execute(process.execPath, [CLI, ...args], options);
