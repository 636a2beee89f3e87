# Node's newest long-term releases. They stay off PATH: only .ci/checks/node-lts.sh uses them.
export NODE_LTS_MAJORS="24 26"
for major in $NODE_LTS_MAJORS; do
  if [ ! -x ".cache/node-$major/bin/node" ]; then
    micromamba create --yes --quiet --prefix "$PWD/.cache/node-$major" --channel conda-forge "nodejs=$major"
  fi
done
