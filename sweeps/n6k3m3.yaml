# The network of Kuo et al.'s figures 2 to 5, trained well in about ten minutes on two cores:
#
#   mpirun -n 1 build/cocktail run sweeps/n6k3m3.yaml --out results \
#       --set attention.talkers.sp1=male/ --set attention.talkers.sp2=female/
seed: 1
attention:
  variants: {n: 6, k: 3, m: 3}
  conditions: [cumulative, single]
  training: {batch: 4, clean_steps: 400, mixture_steps: 5000}
