# Figure 3 of Marchegiani et al.: how a confounder hurts strong and weak attention. See docs/gdmm.md.
seed: 1
gdmm:
  mixing_fraction: {from: 0, to: 0.2, step: 0.02}
  repeats: 10
  # Each of these also takes a list, and then adds an axis to the results.
  beta: 0.2         # weak attention's; strong attention has 1
  gamma: 0.33       # weak attention's; strong attention has inf
  rotation_deg: 22  # fitted to the paper's baselines; 0 is the plain XOR pattern
  mixing_mode: all  # or gist, candidates, swap
