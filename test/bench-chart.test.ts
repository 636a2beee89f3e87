import { expect, test } from "vitest";
import { chart } from "../bench/agent/report.mjs";

test("the chart of a partial run has bars only for what was measured", () => {
  const times = { floor: 80, "official v1": 200, "official v2": 400, "ours v1": 100, "ours v2": 100 };
  const round = Object.fromEntries(Object.entries(times).map(([runner, replay]) => [runner, { replay }]));

  expect(chart([round]).match(/[^>]+ \(v\d\)/g)).toEqual(["0.50 (v1)", "0.25 (v2)"]);
});
