# Single words or sentences in a masker: does overlap predict what people hear better than SNR, glimpses and STOI do?
# docs/masking.md describes the table. For example:
#   cocktail run sweeps/trials.yaml --out results --set masking.trials=confusions.csv
seed: 1
masking:
  # To compare trials only with those of the same talker, if the table has that column: strata: [talker]
  strata: []
  grid:
    lc_db: {from: -22, to: 22, step: 2}
    window_ms: [5, 10, 20, 40, 80]
    channels: [8, 16, 32, 64, 128]
  permutations: 10000
