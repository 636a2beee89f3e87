# Neovim for the plugin's tests, with a Lua linter, formatter and language server. Debian's Neovim is too old.
neovim_prefix="$PWD/.cache/neovim"
if [ ! -x "$neovim_prefix/bin/lua-language-server" ]; then
  micromamba create --yes --quiet --prefix "$neovim_prefix" --channel conda-forge \
    nvim=0.12.2 selene=0.29.0 stylua=2.5.2 lua-language-server=3.17.1
fi
export PATH="$neovim_prefix/bin:$PATH"
