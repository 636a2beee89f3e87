# The linter for GitHub workflows, and the one that it uses for their shell steps.
actionlint_prefix="$PWD/.cache/actionlint"
if [ ! -x "$actionlint_prefix/bin/actionlint" ]; then
  micromamba create --yes --quiet --prefix "$actionlint_prefix" --channel conda-forge actionlint shellcheck
fi
export PATH="$actionlint_prefix/bin:$PATH"
