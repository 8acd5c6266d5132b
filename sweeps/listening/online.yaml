# The same experiment for listeners whom Prolific sends, with checks of their equipment.
#   cocktail stimulus sweeps/listening/online.yaml --out lab
# Write your own consent and debrief, and fill in the addresses. docs/online.md describes the steps.
seed: 1
title: Two stories at once
consent: consent.txt
debrief: debrief.txt
calibration: noise
headphone_check: {attempts: 2, required: false}
protocols: [once]
follow: alternating
tmr_db: 0
online:
  post_url: ./save.php
  # completion_url: https://app.prolific.com/submissions/complete?cc=YOUR_CODE
  # declined_url: https://app.prolific.com/submissions/complete?cc=YOUR_CODE_FOR_NO_CONSENT
stimuli:
  salt_and_clock:
    stories:
      - {voice: rms, text: salt.txt, topic: gathering salt from the sea}
      - {voice: rms, text: clock.txt, topic: the clock in the town hall}
    foils: salt_and_clock_foils.txt
  paper_and_tunnel:
    stories:
      - {voice: rms, text: paper.txt, topic: a paper mill}
      - {voice: rms, text: tunnel.txt, topic: a tunnel under a mountain}
    related: paper_and_tunnel_related.txt
