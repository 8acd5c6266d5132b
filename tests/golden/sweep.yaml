# A few seconds of each study, with the controls and axes that add datasets. test_golden.py gives the talkers.
seed: 1
attention:
  stages: {3: [[4, 256, 128], [6, 40, 21], [8, 8, 4]]}
  variants:
    - {n: 3, k: 1, m: 1}
    - {n: 3, k: 0, m: 0, skips: false, frozen: true, gates: channels, gated_stages: [[2, 3]]}
  pairs: [[low, mid], [high, mid]]
  repeats: 2
  conditions: [subsets]
  unattended: [one, mean]
  tmr_db: [0, 6]
  selectivity: true
  profile_steps: [2]
  feature_net: {hidden: 8, layers: 2}
  # Faster or longer training amplifies the rounding in which processors differ.
  training: {batch: 2, feature_steps: 5, feature_learning_rate: 3e-3, clean_steps: 2, mixture_steps: 3,
             learning_rate: 3e-4, precision: fp32}
masking:
  stimuli:
    stories:
      - {voice: rms, text: ../../sweeps/texts/whales.txt}
      - {voice: slt, text: ../../sweeps/texts/bakery.txt}
  responses:
    simulate: {listeners: 6, words: 12, slope: -1.5}
  grid: {lc_db: [-10, -4, 2], window_ms: [10, 20], channels: [8, 32]}
  permutations: 200
  bootstrap: 200
  power: {slope: [-1.5, 0], words: [6, 12], listeners: [2, 8], studies: 10}
gdmm:
  mixing_fraction: [0, 0.2]
  beta: [0.2, 0.5]
  gamma: [0.33, inf]
  rotation_deg: [0, 22]
  mixing_mode: [all, swap]
  repeats: 2
  training_rows: 500
  test_rows: 1000
