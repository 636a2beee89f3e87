// What a test may need besides Node and Git. A test or suite names its needs as tags: { tags: ["nvim"] }.
import { spawnSync } from "node:child_process";
import { hasNeovim } from "../nvim/neovim.mjs";

const USER_NAMESPACES = "allow unprivileged user namespaces";
const OVERLAY = 'ip link set lo up && mount -t overlay overlay -o lowerdir="$0":/etc /etc && nsenter --version';

/** By tag. Whatever is added here, `.ci/tools/` must install. */
export const NEEDS = {
  bash: { isMet: () => succeeds("bash", "--version"), remedy: "Put Bash on PATH." },
  bun: { isMet: () => succeeds("bun", "--version"), remedy: "Put Bun 1.3 or newer on PATH: https://bun.sh" },
  nvim: { isMet: () => hasNeovim, remedy: "Put Neovim 0.11 or newer on PATH: https://neovim.io" },
  openssl: { isMet: () => succeeds("openssl", "version"), remedy: "Install openssl." },
  script: { linuxOnly: true, isMet: () => succeeds("script", "--version"), remedy: "Install bsdutils or util-linux." },
  ss: { linuxOnly: true, isMet: () => succeeds("ss", "--version"), remedy: "Install iproute2." },
  tmux: { isMet: () => succeeds("tmux", "-V"), remedy: "Install tmux." },
  "network-namespace": {
    linuxOnly: true,
    isMet: () => succeeds("unshare", "-rn", "true"),
    remedy: `Install util-linux, and ${USER_NAMESPACES}.`,
  },
  // A network namespace with a working loopback, in which /etc can be added to.
  "loopback-namespace": {
    linuxOnly: true,
    isMet: () => succeeds("unshare", "-rnm", "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin; ${OVERLAY}`, import.meta.dirname),
    remedy: `Install util-linux, mount and iproute2, and ${USER_NAMESPACES}.`,
  },
};

function succeeds(program, ...args) {
  return spawnSync(program, args, { stdio: "ignore", timeout: 30_000 }).status === 0;
}
