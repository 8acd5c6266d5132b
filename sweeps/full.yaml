# Both papers at full size, with the training recipe of Kuo et al., for GPUs. slurm/full_sweep.sh runs it. By hand,
# name your two talkers, and your stories and answers if you have them:
#
#   build-cuda/cocktail run sweeps/full.yaml --out results \
#       --set attention.talkers.sp1=male/ --set attention.talkers.sp2=female/
seed: 1
attention:
  variants: {n: [4, 6, 9], k: [1, 2, 3], m: [0, k]}
  conditions: [cumulative, single]
  training: {batch: 10, feature_steps: 100, clean_steps: 6480, mixture_steps: 6480,
             learning_rate: 1e-3, schedule: constant}
masking:
  stimuli:
    whales_and_bakery:
      - {voice: rms, text: texts/whales.txt}
      - {voice: rms, text: texts/bakery.txt}
  responses: {simulate: {}}
  permutations: 10000
gdmm:
  mixing_fraction: {from: 0, to: 0.2, step: 0.02}
  repeats: 10
