# Marchegiani et al. (2011): are words that overlap more with a rival story heard less often?
# As it stands, a built-in voice speaks two short stories and the listeners are simulated, so it needs no data.
# docs/masking.md describes every key.
seed: 1
masking:
  stimuli:
    whales_and_bakery:
      # For recordings: {audio: one.flac, words: one.TextGrid}
      - {voice: rms, text: texts/whales.txt}
      - {voice: rms, text: texts/bakery.txt}
  # For real listeners: responses: answers.csv
  responses:
    simulate: {listeners: 10, presentations: 3, words: 12, slope: -0.75, directed_slope: 0}
  grid:
    lc_db: {from: -22, to: 22, step: 2}
    window_ms: [5, 10, 20, 40, 80]
    channels: [8, 16, 32, 64, 128]
  permutations: 10000
