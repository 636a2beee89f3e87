import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { createTestProfile } from "codex-bridge/testing";
import { CODEX, runners } from "./runners.mjs";
import {
  burst,
  conversation,
  parallelSessions,
  scriptedAnswer,
  startUp,
  storedHistory,
  warmTurns,
} from "./workloads.mjs";

const REPOSITORY_FOLDERS = 40;
const FILES_IN_FOLDER = 25;

const all = runners();

/** Each has a time to fill, and hands `repeat` a round: a function that gives each runner's figures. */
export const PARTS = {
  start: { seconds: 55, run: (profile, repeat) => repeat(oneByOne(startUp, profile)) },
  account: { seconds: 20, profile: { account: "chatgpt" }, run: signedIn },
  conversation: { seconds: 40, run: (profile, repeat) => repeat(oneByOne(conversation, profile)) },
  warm: { seconds: 95, run: (profile, repeat) => repeat(sideBySide(warmTurns, "warmTurn", profile)) },
  undo: { seconds: 35, run: inRepository },
  burst: { seconds: 60, run: (profile, repeat) => repeat(oneByOne(burst(20_000), profile)) },
  // A round gives one short sample of each runner, so the median needs many rounds to settle.
  replay: { seconds: 190, run: replaying("warm") },
  reopen: { seconds: 20, run: replaying("fromSpawn") },
  parallel: { seconds: 170, run: (profile, repeat) => repeat(sideBySide(parallelSessions, "parallel", profile)) },
  daemon: { seconds: 20, run: onDaemon },
};

export async function withProfile(work, options) {
  const profile = await createTestProfile(options);
  profile.model.fallback = scriptedAnswer;
  try {
    // The first starts in a profile create Codex's databases, and our code cache.
    for (const name of ["ours v1", "ours v2"]) await startUp(all[name], profile);
    await work(profile);
  } finally {
    await profile.close();
  }
}

/** A runner's leftover work slows the next, so each follows every other in turn. Their number must be a prime. */
function orderOf(round) {
  const names = Object.keys(all);
  const step = 1 + (round % (names.length - 1));
  return names.map((_, index) => names[(round + index * step) % names.length]);
}

function oneByOne(workload, profile, starts = all) {
  return async (round) => {
    const figures = {};
    for (const name of orderOf(round)) figures[name] = await workload(starts[name], profile);
    return figures;
  };
}

function sideBySide(workload, key, profile) {
  return async (round) => {
    const order = orderOf(round);
    const times = await workload(
      order.map((name) => all[name]),
      profile,
    );
    return Object.fromEntries(order.map((name, index) => [name, { [key]: times[index] }]));
  };
}

function createRepository(profile) {
  for (let folder = 0; folder < REPOSITORY_FOLDERS; folder++) {
    mkdirSync(join(profile.workspace, `${folder}`));
    for (let file = 0; file < FILES_IN_FOLDER; file++)
      writeFileSync(join(profile.workspace, `${folder}`, `${file}.txt`), `Line of ${folder}/${file}\n`.repeat(200));
  }
  const identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"];
  for (const args of [["init"], ["add", "--all"], ["commit", "--message=Files"]])
    execFileSync("git", [...identity, ...args], { cwd: profile.workspace, env: profile.env, stdio: "pipe" });
}

function signedIn(profile, repeat) {
  createRepository(profile);
  const workload = async (start) => ({ signedInFirstToken: (await startUp(start, profile)).firstToken });
  return repeat(oneByOne(workload, profile));
}

function replaying(workload) {
  return async (profile, repeat) => repeat(oneByOne((await storedHistory(all.floor, profile, 1))[workload], profile));
}

async function inRepository(profile, repeat) {
  createRepository(profile);
  await repeat(sideBySide(warmTurns, "undoTurn", profile));
  if (readdirSync(join(profile.codexHome, "codex-bridge", "undo")).length === 0)
    throw new Error("Undo took no snapshot.");
}

async function onDaemon(profile, repeat) {
  if (Object.keys(networkInterfaces()).join() !== "lo")
    throw new Error("Codex's daemon contacts outside hosts. Run this through: npm run bench -- agent");
  const daemon = (action) => execFileSync(CODEX, ["app-server", "daemon", action], { env: profile.env, stdio: "pipe" });
  const shared = runners(["--shared"]);
  const workload = async (start) => {
    const { opened, firstToken } = await startUp(start, profile);
    return { daemonOpened: opened, daemonFirstToken: firstToken };
  };
  daemon("start");
  try {
    await workload(shared["ours v1"]);
    await repeat(oneByOne(workload, profile, shared));
  } finally {
    // Its updater stays, until the namespace ends.
    daemon("stop");
  }
}
