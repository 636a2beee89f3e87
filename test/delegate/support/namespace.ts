import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { stringify } from "smol-toml";

const PREPARE = 'ip link set lo up && mount -t overlay overlay -o lowerdir="$0":/etc /etc && exec "$@"';
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

/** Runs inside the namespace, keeps it alive, and leads the model's port to the socket outside. */
const RELAY = `const net = require("node:net"), [port, path] = process.argv.slice(1);
net.createServer((inner) => {
  const outer = net.connect(path).on("error", () => inner.destroy());
  inner.on("error", () => outer.destroy()).pipe(outer).pipe(inner);
}).listen(port, "127.0.0.1", () => console.log("ready"));
process.stdin.on("end", process.exit).resume();`;

/**
 * Namespaces in which the scripted model is all that can be reached. Their /etc/codex allows only the plugin's own
 * marketplace, so that Codex does not even try to fetch another.
 */
export async function isolate(profile, marketplace) {
  const etc = join(profile.root, "etc");
  mkdirSync(join(etc, "codex"), { recursive: true });
  const marketplaces = {
    restrict_to_allowed_sources: true,
    allowed_sources: { test: { source: "local", path: marketplace } },
  };
  writeFileSync(join(etc, "codex", "requirements.toml"), stringify({ marketplaces }));

  const { port } = new URL(profile.model.url);
  const socket = join(profile.root, "model.sock");
  const relay = createServer((inner) => {
    const outer = connect(Number(port), "127.0.0.1").on("error", () => inner.destroy());
    inner
      .on("error", () => outer.destroy())
      .pipe(outer)
      .pipe(inner);
  });
  await once(relay.listen(socket), "listening");
  const command = ["-rnm", "sh", "-c", PREPARE, etc, process.execPath, "-e", RELAY, port, socket];
  const holder = spawn("unshare", command, { env, stdio: ["pipe", "pipe", "inherit"] });
  await once(holder.stdout, "data");
  return {
    /** The arguments of `nsenter` that run a program inside. */
    enter: (cwd) => ["-t", String(holder.pid), "-U", "-n", "-m", "--preserve-credentials", "env", "-C", cwd],
    close() {
      holder.stdin.end();
      relay.close();
    },
  };
}
