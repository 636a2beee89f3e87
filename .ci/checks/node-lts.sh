# The core tests on Node's long-term releases. Everything else runs on the oldest Node that is supported.
for major in $NODE_LTS_MAJORS; do
  PATH="$PWD/.cache/node-$major/bin:$PATH" npm run --silent test:core
done
