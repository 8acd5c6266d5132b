# A few seconds of training on many talkers, with scenes. test_golden.py gives the corpus.
seed: 1
attention:
  stages: {3: [[4, 256, 128], [6, 40, 21], [8, 8, 4]]}
  variants: {n: 3, k: 0, m: 0, cue: [embedding, activity]}
  test_clips: 4
  scenes: [same_sex, two_talkers, noise]
  tmr_db: [-6, 0]
  training: {batch: 2, cue_steps: 1, clean_steps: 2, mixture_steps: 3, learning_rate: 3e-4, precision: fp32,
             uncued: 0.3, noise: 0.5, further_talkers: 0.5}
