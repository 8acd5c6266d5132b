#!/usr/bin/env bash
# Both papers at full size, with one rank for each GPU, and then the report:
#
#   SP1=male/ SP2=female/ OUT=results sbatch slurm/full_sweep.sh [options of `cocktail run`]
#
# docs/clusters.md lists the variables. sbatch's own options override the lines below. These name no number of tasks and
# no memory, since that would defeat --ntasks-per-node and --mem. --extra-node-info asks for one thread of each core,
# and makes sbatch count one task for each node if it is given no other count.
#SBATCH --job-name=cocktail
#SBATCH --extra-node-info=*:*:1
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=4
#SBATCH --time=2:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

root=${COCKTAIL_ROOT:-$PWD}
[ -f "$root/slurm/run_sweep.sh" ] || root=${COCKTAIL_ROOT:-$(dirname "$(command -v cocktail)")/../share/cocktail}
OUT=${OUT:-results}
build_suffix=-cuda
source "$root/slurm/run_sweep.sh" || {
  echo "error: submit this from the checkout, set COCKTAIL_ROOT to it, or have an installed cocktail on the path" >&2
  exit 2
}
expect_memory 8
use_talkers
use_stories
run_sweep "${SWEEP:-$root/sweeps/full.yaml}" "$@"
