/**
 * A Vitest plugin that skips each test with an unmet need, and ends the run by saying what was skipped and how to get
 * it. In CI a skip fails the run, unless the test is for another system, or `.ci/bare` hid the program on purpose.
 */
export function skipUnmetNeeds(needs) {
  const isForeign = (name) => needs[name].linuxOnly && process.platform !== "linux";
  const unmet = Object.keys(needs).filter((name) => isForeign(name) || !needs[name].isMet());
  const tags = Object.keys(needs).map((name) => ({ name, ...(unmet.includes(name) && { skip: true }) }));

  function report({ config, logger }, modules) {
    const skipped = modules.flatMap((module) => [...module.children.allTests("skipped")]);
    let isIncomplete = false;
    for (const name of unmet) {
      const tests = skipped.filter((test) => test.tags.includes(name));
      if (tests.length === 0) continue;
      logger.log(`Skipped ${listed(tests)} for lack of ${name}.`);
      logger.log(`  ${isForeign(name) ? "That needs Linux." : needs[name].remedy}`);
      isIncomplete ||= !isForeign(name) && !process.env.BARE_PATH;
    }
    // Linux can run every test. One that a filter left out counts as skipped too.
    const isFiltered = config.testNamePattern || config.tagsFilter?.length > 0;
    const unexplained = skipped.filter((test) => !test.tags.some((name) => unmet.includes(name)));
    if (unexplained.length > 0 && process.platform === "linux" && !isFiltered) {
      logger.log(`Skipped ${listed(unexplained)} without naming a need.`);
      isIncomplete = true;
    }
    if (isIncomplete && process.env.CI) {
      logger.log("In CI, a skipped test is a failure.");
      process.exitCode = 1;
    }
  }

  return {
    name: "skip-unmet-needs",
    config: () => ({ test: { tags } }),
    // Added here, it also follows a reporter that the command line chose.
    configureVitest({ vitest }) {
      vitest.config.reporters.push({ onTestRunEnd: (modules) => report(vitest, modules) });
    },
  };
}

function listed(tests) {
  const files = new Set(tests.map((test) => test.module.relativeModuleId));
  return `${tests.length} ${tests.length === 1 ? "test" : "tests"} (${[...files].sort().join(", ")})`;
}
