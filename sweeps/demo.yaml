# A few minutes on two cores, with built-in voices and nothing to download.
seed: 1
attention:
  talkers:
    sp1: {voice: rms, text: texts/harbour.txt}
    sp2: {voice: slt, text: texts/orchard.txt}
  variants: {n: 6, k: 1, m: 0}
  test_clips: 10
  feature_net: {hidden: 96}
  training: {batch: 4, feature_steps: 100, feature_learning_rate: 3e-3, clean_steps: 100, mixture_steps: 1000}
masking:
  stimuli:
    whales_and_bakery:
      - {voice: rms, text: texts/whales.txt}
      - {voice: rms, text: texts/bakery.txt}
  responses: {simulate: {slope: -0.75}}
gdmm:
  mixing_fraction: {from: 0, to: 0.2, step: 0.02}
  repeats: 10
