#!/usr/bin/env bash
# Print the interpreter of a virtual environment with one Paddle release, creating it on first use (700 MB).
# Usage: environment.sh RELEASE [NAME PACKAGE...]    A NAME keeps an environment with more packages apart.
set -euo pipefail
release=${1:?usage: environment.sh RELEASE [NAME PACKAGE...]}
home=${PADDLE_ENVS:-${XDG_CACHE_HOME:-$HOME/.cache}/paddle-envs}/${2:-$release}
mkdir -p "$(dirname "$home")"
if command -v flock >/dev/null; then # Tests that run side by side may ask for the same one.
  exec 9>"$home.lock"
  flock 9
fi
if [[ ! -e $home/ready ]]; then
  python3 -m venv --clear "$home" >&2
  "$home/bin/pip" install --quiet "paddlepaddle==$release" setuptools "${@:3}" >&2
  touch "$home/ready"
fi
echo "$home/bin/python"
