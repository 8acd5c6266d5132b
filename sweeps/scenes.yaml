# Tests a trained network in the scenes in which Griffith, Hess and McDermott (2026) tested people. It trains nothing.
#
#   mpirun -n 2 build/cocktail run sweeps/scenes.yaml --out scenes --set attention.networks=results \
#       --set attention.corpus.test=LibriSpeech/test-clean --set attention.corpus.sex=LibriSpeech/SPEAKERS.TXT
seed: 1
attention:
  scenes: [same_sex, different_sex, one_talker, two_talkers, four_talkers, babble, noise]
  tmr_db: {from: -9, to: 3, step: 3}
  test_clips: 240
