# The Claude and Gemini agents, with a Node that is new enough for Claude. They stay off PATH.
delegates_node="$PWD/.cache/node-24"
delegates_prefix="$PWD/.cache/delegates"
if [ ! -x "$delegates_node/bin/node" ]; then
  micromamba create --yes --quiet --prefix "$delegates_node" --channel conda-forge nodejs=24
fi
if ! cmp --silent test/delegates/agents/package-lock.json "$delegates_prefix/installed-lock.json"; then
  mkdir -p "$delegates_prefix"
  cp test/delegates/agents/package{,-lock}.json "$delegates_prefix"
  (
    cd "$delegates_prefix" &&
      PATH="$delegates_node/bin:$PATH" npm ci --ignore-scripts --no-audit --no-fund &&
      cp package-lock.json installed-lock.json
  )
fi
