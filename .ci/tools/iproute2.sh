# The plugin's tests bring up loopback in a network namespace of their own.
export PATH="$PATH:/usr/sbin:/sbin"
command -v ip >/dev/null || { apt-get update -qq && apt-get install -y -qq iproute2; }
