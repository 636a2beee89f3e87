// The agent against the bare app-server and the official adapter. docs/performance.md has the method and the settings.
import { execFileSync } from "node:child_process";
import { officialAdapter } from "../agent/runners.mjs";

// Installing needs the network. The rest must have none, since Codex's daemon contacts outside hosts.
officialAdapter();
// The machine's own settings must not count: NODE_EXTRA_CA_CERTS alone can double the time that Node takes to start.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(PATH|HOME|BENCH_\w+)$/.test(name)));
execFileSync("bash", ["test/editors/isolated.sh", process.execPath, "bench/agent/main.mjs"], { stdio: "inherit", env });
