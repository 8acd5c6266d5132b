seed: 1
attention:
  variants: {n: 6, k: 1, m: 0}
