# Zed, with a virtual display, a software GPU, and programs that type, click and read the screen.
export ZED_PREFIX="${ZED_PREFIX:-$PWD/.cache/zed}"
if [ ! -x "$ZED_PREFIX/lib/zed/zed-editor" ]; then
  micromamba create --yes --quiet --prefix "$ZED_PREFIX" --channel conda-forge zed=0.226.4
fi
desktop_packages=(xvfb xkb-data openbox xdotool libvulkan1 mesa-vulkan-drivers fonts-dejavu-core imagemagick tesseract-ocr)
if ! dpkg --status "${desktop_packages[@]}" >/dev/null 2>&1; then
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${desktop_packages[@]}"
fi
