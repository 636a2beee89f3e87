import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { stringify } from "smol-toml";

const PREPARE = 'ip link set lo up && mount -t overlay overlay -o lowerdir="$0":/etc /etc && exec "$@"';
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

/** Runs inside the namespace, keeps it alive, and leads each port to its socket outside. */
const RELAY = `const net = require("node:net"), [folder, ...ports] = process.argv.slice(1);
Promise.all(ports.map((port) => new Promise((listening) => net.createServer((inner) => {
  const outer = net.connect(folder + "/" + port + ".sock").on("error", () => inner.destroy());
  inner.on("error", () => outer.destroy()).pipe(outer).pipe(inner);
}).listen(port, "127.0.0.1", listening)))).then(() => console.log("ready"));
process.stdin.on("end", process.exit).resume();`;

/**
 * Namespaces in which the scripted model and `servers` are all that can be reached. Their /etc/codex allows only the
 * plugin's own marketplace, so that Codex does not even try to fetch another.
 */
export async function isolate(profile, marketplace, servers = []) {
  const etc = join(profile.root, "etc");
  mkdirSync(join(etc, "codex"), { recursive: true });
  const marketplaces = {
    restrict_to_allowed_sources: true,
    allowed_sources: { test: { source: "local", path: marketplace } },
  };
  writeFileSync(join(etc, "codex", "requirements.toml"), stringify({ marketplaces }));

  const ports = [profile.model, ...servers].map(({ url }) => new URL(url).port);
  const relays = await Promise.all(ports.map((port) => relayTo(port, join(profile.root, `${port}.sock`))));
  const command = ["-rnm", "sh", "-c", PREPARE, etc, process.execPath, "-e", RELAY, profile.root, ...ports];
  const holder = spawn("unshare", command, { env, stdio: ["pipe", "pipe", "inherit"] });
  await once(holder.stdout, "data");
  return {
    /** The arguments of `nsenter` that run a program inside. */
    enter: (cwd) => ["-t", String(holder.pid), "-U", "-n", "-m", "--preserve-credentials", "env", "-C", cwd],
    close() {
      holder.stdin.end();
      for (const relay of relays) relay.close();
    },
  };
}

async function relayTo(port, socket) {
  const relay = createServer((inner) => {
    const outer = connect(Number(port), "127.0.0.1").on("error", () => inner.destroy());
    inner
      .on("error", () => outer.destroy())
      .pipe(outer)
      .pipe(inner);
  });
  await once(relay.listen(socket), "listening");
  return relay;
}
