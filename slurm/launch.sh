# shellcheck shell=bash
# How a job starts its ranks. Each function here replaces the shell, so call it in the background.

# How many GPUs the job holds on all its nodes, from a line such as "JOB_GRES=gpu:a100:4,gpu:h100:4".
gpus_in_job() {
  scontrol --details show job "$SLURM_JOB_ID" | sed -n 's/^ *JOB_GRES=//p' | tr , '\n' |
    awk -F: '/gpu:/ { total += $NF } END { print total + 0 }'
}

launch_with_open_mpi() {
  local ranks=${SLURM_NTASKS:-${SLURM_JOB_NUM_NODES:-1}} for_ranks=() gpus
  # mpirun reaches the other nodes through a Slurm step with one task on each. That step would get only one task's
  # share of the node, so it asks for all GPUs that are not on this one. The ranks are told the job's total.
  if [ "${SLURM_JOB_NUM_NODES:-1}" -gt 1 ] && [ -n "${SLURM_GPUS_ON_NODE:-}" ]; then
    gpus=$(gpus_in_job)
    unset SLURM_GPUS_PER_{TASK,NODE} SLURM_{GPU,TRES}_BIND SLURM_TRES_PER_TASK SLURM_THREADS_PER_CORE
    export SLURM_GPUS=$((gpus - SLURM_GPUS_ON_NODE))
    for_ranks=(-x "SLURM_GPUS=$gpus")
  fi
  # Each rank runs where Slurm put it, and may use all of the job's cores on that node.
  exec mpirun --with-ft ulfm --bind-to "${OMPI_MCA_hwloc_base_binding_policy:-none}" -n "$ranks" "${for_ranks[@]}" "$@"
}

# For MPICH and its relatives, such as Cray's. A site's own way of connecting the tasks is kept.
launch_with_srun() {
  if scontrol show config | grep -Eq '^MpiDefault *= *(none|\(null\))'; then
    export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmi2}
  fi
  exec srun --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+--cpus-per-task="$SLURM_CPUS_PER_TASK"} "$@"
}

# launch PROGRAM ARGUMENTS...
launch() {
  if [[ $("$1" --version) = *"Open MPI"* ]]; then launch_with_open_mpi "$@"; else launch_with_srun "$@"; fi
}
