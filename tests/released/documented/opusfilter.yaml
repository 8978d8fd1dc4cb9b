steps:
  - type: filter
    parameters:
      inputs: [corpus.en, corpus.de]
      outputs: [clean.en, clean.de]
      filters:
        - JointQeFilter:
            threshold: 70
          module: joint_qe.opusfilter
