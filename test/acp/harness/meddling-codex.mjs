#!/usr/bin/env node
// A standalone app-server that is the real Codex, except for what it cannot be made to do offline. MEDDLING holds:
//   answer: { method: { result or error, events } }  answered here, and followed by the events. With neither, never
//     With subagentsOnly: true, a request about the thread of the first turn is passed on
//   after:  { method: frames }              sent after each such notification, with $thread and $turn filled in
//   swallow: [item types]                   their item/completed is never sent
//   watch: [methods]                        recorded, and passed on all the same
//   hold:   { method: FILE }                passed on only once that file exists
//   record: FILE                            receives every frame that the real Codex is not given
import { spawn } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const {
  codex: path,
  answer = {},
  after = {},
  swallow = [],
  watch = [],
  hold = {},
  record,
} = JSON.parse(process.env.MEDDLING);
const codex = spawn(path, ["app-server", ...process.argv.slice(2)], { stdio: ["pipe", "pipe", "inherit"] });
let rootId;
const send = (frame) => console.log(JSON.stringify(frame));

createInterface({ input: process.stdin })
  .on("close", () => codex.stdin.end())
  .on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === "turn/start") rootId ??= params.threadId;
    if (watch.includes(method)) appendFileSync(record, `${line}\n`);
    while (hold[method] && !existsSync(hold[method])) await sleep(20);
    const isAnswered = answer[method] && !(answer[method].subagentsOnly && params.threadId === rootId);
    if (!isAnswered && typeof id !== "string") return codex.stdin.write(`${line}\n`);
    appendFileSync(record, `${line}\n`);
    const { events = [], subagentsOnly: _, ...outcome } = answer[method] ?? {};
    if (outcome.result ?? outcome.error) for (const frame of [{ id, ...outcome }, ...events]) send(frame);
  });

createInterface({ input: codex.stdout }).on("line", (line) => {
  const { method, params } = JSON.parse(line);
  if (method !== "item/completed" || !swallow.includes(params.item.type)) console.log(line);
  for (const frame of after[method] ?? []) {
    console.log(JSON.stringify(frame).replaceAll("$thread", params.threadId).replaceAll("$turn", params.turn?.id));
  }
});
