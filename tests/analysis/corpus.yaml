# A corpus with every control and axis, cut down to a few seconds. The tests give the talkers.
seed: 1
attention:
  corpus: {test: 4, validation: 2}
  stages: {2: [[1, 256, 128], [2, 8, 4]]}
  variants:
    - {n: 2, k: 0, m: 0, cue: [embedding, activity]}
    - {n: 2, k: 0, m: 0, cue: activity, gated_stages: [[1]]}
  test_clips: 6
  validation_clips: 2
  conditions: [subsets]
  unattended: [one, mean]
  tmr_db: [0, 6]
  scenes: [one_talker, noise]
  selectivity: true
  profile_steps: [1]
  training: {batch: 2, clean_steps: 0, cue_steps: 2, mixture_steps: 2, learning_rate: [0.01, 0.03]}
