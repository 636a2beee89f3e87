import { once } from "node:events";
import { expect, test } from "vitest";
import { Child } from "../../src/base/child.js";
import { isAlive } from "../support/processes.js";

const node = (source, options = {}) => new Child(process.execPath, ["-e", source], options);

test("it says how a program ended, with the last lines of its stderr, and no overlong one", async () => {
  const child = node(`for (let n = 0; n < 30; n++) console.error(n);
    process.stderr.write("x".repeat(20000) + "\\nlast é"); process.exitCode = 3`);
  expect(await child.exited).toEqual({ description: "exited with code 3" });
  expect([child.stderrTail.length, ...child.stderrTail.slice(-2)]).toEqual([20, "29", "last é"]);
});

test("a program that cannot start has its error, and can be ended", async () => {
  const child = new Child("/no/such/program", []);
  await child.end(1000);
  expect((await child.exited).startError).toMatchObject({ code: "ENOENT" });
});

test("a program that ignores the end of its input is killed", async () => {
  const child = node("setInterval(() => {}, 1000)");
  await child.end(0);
  expect((await child.exited).description).toBe("was ended by SIGKILL");
});

test("with endsGroup, what the program started ends with it", async () => {
  const child = new Child("/bin/sh", ["-c", "sleep 600 & echo $!; read _"], { endsGroup: true });
  const sleeper = Number((await once(child.stdout, "data"))[0]);
  expect(isAlive(sleeper)).toBe(true);
  await child.end(30_000);
  expect(isAlive(sleeper)).toBe(false);
});
