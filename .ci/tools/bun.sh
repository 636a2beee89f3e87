# Bun, on which the install tests also run the library.
bun_prefix="$PWD/.cache/bun"
if [ ! -x "$bun_prefix/bin/bun" ]; then
  micromamba create --yes --quiet --prefix "$bun_prefix" --channel conda-forge bun=1.3.11
fi
export PATH="$PATH:$bun_prefix/bin"
