# Trains n6k1m0 to attend to any voice, in under 50 minutes of one core, and tests it on talkers whom it never heard.
#
#   mpirun -n 1 build/cocktail run sweeps/voices.yaml --out results \
#       --set attention.corpus.train=LibriSpeech/train-clean-100 --set attention.corpus.test=LibriSpeech/test-clean \
#       --set attention.corpus.sex=LibriSpeech/SPEAKERS.TXT
seed: 1
attention:
  corpus: {validation: 8}
  variants: {n: 6, k: 1, m: 0, cue: embedding}
  training:
    batch: 8
    clean_steps: 0
    mixture_steps: 21000
    precision: bf16
    optimiser: muon
    learning_rate: 1e-3
    muon_learning_rate: 0.003
    gate_learning_rate: 3e-4
    schedule: trapezoid
    uncued: 0.03
    noise: 0.05
    further_talkers: 0.05
