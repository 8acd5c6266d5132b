# shellcheck shell=bash disable=SC2154
# What the job scripts share. They source this from `root`, since Slurm runs a copy of the script itself.
# They set `root`, OUT and, for the GPU build, `build_suffix`.

# The programs that `make` built, or that were installed with these scripts, unless COCKTAIL names another.
prefix=$root/.conda${build_suffix:-}
[ -d "$prefix" ] || prefix=$root/.conda
export PATH=$prefix/bin:$PATH
if [ -z "${COCKTAIL:-}" ]; then
  COCKTAIL=$root/build${build_suffix:-}/cocktail
  [ -x "$COCKTAIL" ] || COCKTAIL=$root/build/cocktail
  [ -f "$root/Makefile" ] || COCKTAIL=$root/../../bin/cocktail
fi
if [ ! -x "$COCKTAIL" ]; then
  echo "error: $COCKTAIL is not built; run \`make build${build_suffix:+ CUDA=1}\` first" >&2
  exit 2
fi

source "$root/slurm/launch.sh"
settings=()

# expect_memory GB: warns if the job has less than that for each rank, as a cluster's default may be.
expect_memory() {
  local ranks=${SLURM_TASKS_PER_NODE:-1}
  local megabytes=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * ${SLURM_CPUS_ON_NODE:-1}))}
  megabytes=$((megabytes / ${ranks%%[^0-9]*}))
  if [ "$megabytes" -gt 0 ] && [ "$megabytes" -lt $(($1 * 1024)) ]; then
    echo "warning: each rank has $megabytes MB of memory, and may need $1 GB; give sbatch --mem or --mem-per-cpu" >&2
  fi
}

# A path as a YAML string, whatever it holds.
quoted() {
  printf "'%s'" "${1//\'/\'\'}"
}

use_talkers() {
  if [ -n "${SP1:-}" ] && [ -n "${SP2:-}" ]; then
    settings+=(--set "attention.talkers={sp1: $(quoted "$SP1"), sp2: $(quoted "$SP2")}")
  elif [ -n "${SP1:-}${SP2:-}" ]; then
    echo "error: give both SP1 and SP2, or neither" >&2
    exit 2
  else
    echo "SP1 and SP2 are not set, so the attention study runs on the built-in synthetic voices."
    settings+=(--set "attention.talkers.sp1={voice: rms, text: $(quoted "$root/sweeps/texts/harbour.txt")}")
    settings+=(--set "attention.talkers.sp2={voice: slt, text: $(quoted "$root/sweeps/texts/orchard.txt")}")
  fi
}

use_stories() {
  if [ -n "${STORY1:-}" ] && [ -n "${STORY2:-}" ]; then
    local first second
    first="{audio: $(quoted "$STORY1"), words: $(quoted "${WORDS1:-${STORY1%.*}.TextGrid}")}"
    second="{audio: $(quoted "$STORY2"), words: $(quoted "${WORDS2:-${STORY2%.*}.TextGrid}")}"
    settings+=(--set "masking.stimuli={$(quoted "${STIMULUS:-stories}"): [$first, $second]}")
  elif [ -n "${STORY1:-}${STORY2:-}${ANSWERS:-}" ]; then
    echo "error: give both STORY1 and STORY2, the two recordings that the listeners heard" >&2
    exit 2
  else
    echo "STORY1 and STORY2 are not set, so the masking study runs on stories in a built-in synthetic voice."
  fi
  if [ -n "${ANSWERS:-}" ]; then
    settings+=(--set "masking.responses=$(quoted "$ANSWERS")")
  else
    echo "ANSWERS is not set, so the listeners are simulated."
  fi
}

# Changes whenever a task finishes or a checkpoint is saved.
saved_work() {
  find "$OUT/tasks" "$OUT/checkpoints" -name '*.h5' -printf '%f %T@\n' 2>/dev/null | sort | cksum
}

# run_sweep SWEEP [options of `cocktail run`]: runs it, and then reports or requeues.
run_sweep() {
  local before warned='' launcher status report
  before=$(saved_work)
  trap 'warned=1; kill -USR1 "$launcher"' USR1
  launch "$COCKTAIL" run "$1" --out "$OUT" "${settings[@]}" "${@:2}" &
  launcher=$!
  # A trapped signal ends `wait` early.
  while wait "$launcher"; status=$?; kill -0 "$launcher" 2>/dev/null; do :; done
  trap '' USR1
  [ "$status" != 2 ] || exit 2

  # mpirun's own status proves nothing: it can be 0 after rank 0 was lost.
  report=$("$COCKTAIL" status "$OUT")
  status=$?
  echo "$report"
  [ "$status" != 0 ] || exec cocktail-report "$OUT/results.h5" --out "$OUT/report"
  [[ $report != *"Ended with failed tasks"* ]] || exit 1

  local cause="The run was cut short, as when a node is lost" advice=''
  [ -z "$warned" ] || cause="The time is nearly up" advice="; raise --time"
  if [ "$(saved_work)" = "$before" ]; then
    echo "error: $cause. It saved nothing, so the job is not requeued$advice" >&2
    exit 1
  fi
  # A cancelled job would otherwise come back.
  [ "$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T)" = RUNNING ] || exit 1
  echo "$cause. Requeueing, to go on from here."
  scontrol requeue "$SLURM_JOB_ID"
}
