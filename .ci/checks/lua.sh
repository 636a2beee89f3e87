# To format, run the first command without --check.
stylua --check --config-path .ci/lua/stylua.toml editors test bench
(cd .ci/lua && selene --quiet ../../editors ../../test ../../bench)
# Plugin managers make help tags only at a repository's top, so these are committed.
nvim --clean --headless -c 'helptags editors/nvim/doc' -c quit
git diff --exit-code editors/nvim/doc/tags
