# All 18 networks of Kuo et al. 2022, on a budget that suits a CPU. Name your two talkers:
#
#   mpirun -n 2 build/cocktail run sweeps/workstation.yaml --out results \
#       --set attention.talkers.sp1=male/ --set attention.talkers.sp2=female/
seed: 1
attention:
  variants: {n: [4, 6, 9], k: [1, 2, 3], m: [0, k]}
  conditions: [cumulative, single]
  training: {batch: 4, feature_steps: 100, clean_steps: 100, mixture_steps: 1500, learning_rate: 3e-3}
