# Kuo et al. 2022 at full size and with the authors' recipe, for GPUs. Name your two talkers:
#
#   build/cocktail run sweeps/full.yaml --out results \
#       --set attention.talkers.sp1=male/ --set attention.talkers.sp2=female/
seed: 1
attention:
  variants: {n: [4, 6, 9], k: [1, 2, 3], m: [0, k]}
  conditions: [cumulative, single]
  training: {batch: 10, feature_steps: 100, clean_steps: 6480, mixture_steps: 6480,
             learning_rate: 1e-3, schedule: constant}
