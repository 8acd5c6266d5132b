#!/usr/bin/env bash
# Creates or updates the conda environment at PREFIX from FILE: make_environment.sh PREFIX FILE
set -euo pipefail
prefix=$1
file=$2

micromamba_release=2.9.0-0
declare -A micromamba_sha256=(
  [linux-64]=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3
  [linux-aarch64]=9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7
)

tool=$(command -v micromamba mamba conda | head -n 1 || true)
if [ -z "$tool" ]; then
  tool=$(mktemp -d)/micromamba
  trap 'rm -r "$(dirname "$tool")"' EXIT
  platform=linux-$(uname -m | sed s/x86_64/64/)
  curl -fsSL -o "$tool" \
    "https://github.com/mamba-org/micromamba-releases/releases/download/$micromamba_release/micromamba-$platform"
  if [ "$(sha256sum <"$tool")" != "${micromamba_sha256[$platform]:-}  -" ]; then
    echo "error: the download of micromamba does not have the expected SHA-256; install micromamba or conda yourself" >&2
    exit 1
  fi
  chmod +x "$tool"
fi

export CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true
action=create
if [ -d "$prefix/conda-meta" ]; then action=update; fi
"$tool" env "$action" --quiet --prefix "$prefix" --file "$file"

# UCX, which Open MPI loads, spends 0.4 s of every start on hooks that only large messages need.
ucx=$prefix/etc/ucx/ucx.conf
if [ -f "$ucx" ] && ! grep -q '^UCX_MEM_EVENTS=' "$ucx"; then
  sed -i '1i UCX_MEM_EVENTS=no' "$ucx"
fi
