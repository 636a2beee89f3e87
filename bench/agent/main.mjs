// Started by ../suites/agent.mjs, with no network but loopback.
import { PARTS, withProfile } from "./parts.mjs";
import { checkPublishable, publish } from "./publish.mjs";
import { comparison } from "./report.mjs";
import { faultTable, scalingTable } from "./stress.mjs";

const { BENCH_ONLY, BENCH_ROUNDS, BENCH_PUBLISH } = process.env;
const MIN_ROUNDS = 3;
const MAX_ROUNDS = 61;
const TABLES = { scaling: scalingTable, faults: faultTable };

const names = [...Object.keys(PARTS), ...Object.keys(TABLES)];
const chosen = BENCH_ONLY?.split(",").map((name) => name.trim()) ?? names;
const unknown = chosen.find((name) => !names.includes(name));
if (unknown !== undefined) throw new Error(`BENCH_ONLY has no part "${unknown}". Choose from: ${names.join(", ")}.`);
if (BENCH_ROUNDS && !/^[1-9]\d*$/.test(BENCH_ROUNDS)) throw new Error("BENCH_ROUNDS must be a whole number above 0.");
if (BENCH_PUBLISH && BENCH_ONLY) throw new Error("The published figures come from one whole run. Unset BENCH_ONLY.");
if (BENCH_PUBLISH) checkPublishable();

const rounds = [];
const tables = {};
for (const name of chosen) {
  const startedAt = performance.now();
  await withProfile(async (profile) => {
    if (TABLES[name]) tables[name] = await TABLES[name](profile);
    else await PARTS[name].run(profile, (round) => repeat(round, PARTS[name].seconds));
  }, PARTS[name]?.profile);
  console.error(`${name}: ${((performance.now() - startedAt) / 1000).toFixed(0)} s`);
}
console.log(`\n${[...(rounds.length > 0 ? [comparison(rounds)] : []), ...Object.values(tables)].join("\n\n")}`);
if (BENCH_PUBLISH) publish(rounds, tables);

/** As many rounds as fit in the time, so that a slower machine gives fewer rounds and not a much longer run. */
async function repeat(round, seconds) {
  const [least, most] = BENCH_ROUNDS ? [Number(BENCH_ROUNDS), Number(BENCH_ROUNDS)] : [MIN_ROUNDS, MAX_ROUNDS];
  const startedAt = performance.now();
  const anotherFits = (done) => ((performance.now() - startedAt) * (done + 1)) / done < seconds * 1000;
  for (let done = 0; done < least || (done < most && anotherFits(done)); done++) rounds.push(await round(done));
}
