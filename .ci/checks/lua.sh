# To format, run the first command without --check.
stylua --check --config-path .ci/lua/stylua.toml build.lua lua editors test bench
(cd .ci/lua && selene --quiet ../../build.lua ../../lua ../../editors ../../test ../../bench)
VIMRUNTIME="$(nvim --clean --headless -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit)" \
  lua-language-server --check editors/nvim --checklevel Warning --configpath "$PWD/.ci/lua/luarc.json" \
  --logpath "$PWD/.cache/luals/log" --metapath "$PWD/.cache/luals/meta"
# Plugin managers make help tags only at a repository's top, so these are committed.
nvim --clean --headless -c 'helptags editors/nvim/doc' -c quit
git diff --exit-code editors/nvim/doc/tags
