#!/usr/bin/env bash
# Creates or updates the conda environment at PREFIX from FILE: make_environment.sh PREFIX FILE
set -euo pipefail
prefix=$1
file=$2

tool=$(command -v micromamba mamba conda | head -n 1 || true)
if [ -z "$tool" ]; then
  tool=$(mktemp -d)/micromamba
  trap 'rm -r "$(dirname "$tool")"' EXIT
  platform=linux-$(uname -m | sed s/x86_64/64/)
  curl -fsSL -o "$tool" "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform"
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
