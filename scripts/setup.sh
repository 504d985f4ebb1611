#!/usr/bin/env bash
# Installs what is missing for some purposes: scripts/setup.sh build test
# Each purpose has its Debian packages in scripts/packages/, and its Python packages, for .venv, in requirements/.
# The purpose `gpu` picks those for the CUDA toolkit, and needs nothing on a machine with no card.
set -euo pipefail
cd "$(dirname "$0")/.."

is_installed() { dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null; }

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. There, these packages would be: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  echo "Installing with apt: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "That takes root or sudo. Install them, then try again." >&2 && exit 1; }
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update || echo "Some of apt's sources did not answer; going on with the others."
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# The system's own comes first, since its headers and its venv module are among the packages.
recent_python() {
  local python
  for python in /usr/bin/python3 python3 python3.{14..11}; do
    if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

make_environment() {
  .venv/bin/python -c 'import pip' 2>/dev/null && return
  local python
  python=$(recent_python) || { echo "Python 3.11 or later is needed, as in Debian 12 or Ubuntu 24.04." >&2 && exit 1; }
  echo "Making the Python environment .venv"
  "$python" -m venv --clear .venv
}

install_requirements() {
  local done=.venv/$1.installed
  cmp --silent "requirements/$1.txt" "$done" && return
  echo "Installing into .venv: requirements/$1.txt"
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement "requirements/$1.txt" "${@:2}"
  cp "requirements/$1.txt" "$done"
}

for purpose; do
  if [[ $purpose == gpu ]]; then
    source scripts/cuda.sh
    [[ -n $card && -f requirements/cuda$cuda_major.txt ]] || continue
    purpose=cuda$cuda_major
  fi
  if [[ -f scripts/packages/$purpose.txt ]]; then
    mapfile -t packages < <(sed 's/#.*//' "scripts/packages/$purpose.txt" | xargs -n 1)
    install_packages "${packages[@]}"
  fi
  make_environment
  [[ ! -f requirements/$purpose.txt ]] || install_requirements "$purpose"
  [[ $purpose != test && $purpose != bench ]] || install_requirements czi --no-deps
done
