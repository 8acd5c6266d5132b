#!/usr/bin/env bash
# The mask grids and permutation tests on CPUs alone, and then the report:
#
#   STORY1=one.flac STORY2=two.flac ANSWERS=answers.csv sbatch slurm/masking_sweep.sh [options of `cocktail run`]
#
# docs/clusters.md lists the variables. sbatch's own options override the lines below.
#SBATCH --job-name=cocktail-masking
#SBATCH --mincpus=4
#SBATCH --time=0:30:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

root=${COCKTAIL_ROOT:-$PWD}
[ -f "$root/slurm/run_sweep.sh" ] || root=${COCKTAIL_ROOT:-$(dirname "$(command -v cocktail)")/../share/cocktail}
OUT=${OUT:-results}
source "$root/slurm/run_sweep.sh" || {
  echo "error: submit this from the checkout, set COCKTAIL_ROOT to it, or have an installed cocktail on the path" >&2
  exit 2
}
expect_memory 1
use_stories
run_sweep "${SWEEP:-$root/sweeps/masking.yaml}" --device cpu "$@"
