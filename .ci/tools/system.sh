# The system programs that tests call, by their Debian package.
export PATH="$PATH:/usr/sbin:/sbin"
missing_packages=()
for need in git:git {ip,ss}:iproute2 script:bsdutils {unshare,nsenter}:util-linux mount:mount openssl:openssl tmux:tmux; do
  command -v "${need%:*}" >/dev/null || missing_packages+=("${need#*:}")
done
if [ ${#missing_packages[@]} -gt 0 ]; then
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq "${missing_packages[@]}"
fi
