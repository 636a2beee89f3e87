# To format, run the first command without --check.
stylua --check --config-path .ci/lua/stylua.toml editors test bench
(cd .ci/lua && selene --quiet ../../editors ../../test ../../bench)
