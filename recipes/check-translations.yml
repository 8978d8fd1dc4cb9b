# A GitHub workflow that checks a repository's translations. Copy it to .github/workflows/, and set two variables in
# the repository's settings:
#
#   JOINT_QE_SOURCE   git+URL@COMMIT of joint-qe, so that neither the rules nor the model change under you
#   TORCH_CPU_INDEX   the address of PyTorch's index of CPU builds, from its installation guide
name: Translations

on:
  pull_request:
  push:
    branches: [main] # a pull request can use the caches of its base branch

permissions:
  contents: read

env:
  MODEL: large-v3
  JOINT_QE_SOURCE: ${{ vars.JOINT_QE_SOURCE }}
  TORCH_CPU_INDEX: ${{ vars.TORCH_CPU_INDEX }}

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install joint-qe, with PyTorch for CPUs
        run: |
          pip install --no-deps torch --index-url "${TORCH_CPU_INDEX:?set this variable}"
          pip install "${JOINT_QE_SOURCE:?set this variable}"
      - name: Restore the encoder
        uses: actions/cache/restore@v4
        id: encoder
        with:
          path: ~/.cache/huggingface
          key: joint-qe-encoder-${{ env.MODEL }}
      - name: Download the encoder
        if: steps.encoder.outputs.cache-hit != 'true'
        run: joint-qe models download "$MODEL"
      - name: Keep the encoder
        if: steps.encoder.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/huggingface
          key: joint-qe-encoder-${{ env.MODEL }}
      - name: Restore the scores
        uses: actions/cache/restore@v4
        with:
          path: ~/.cache/joint-qe/scores-*
          key: joint-qe-scores-${{ env.MODEL }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: joint-qe-scores-${{ env.MODEL }}-
      - name: Check the translations
        run: joint-qe check . --model "$MODEL" --format github
      - name: Keep the scores
        if: always() # a run with findings has scored its strings too
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/joint-qe/scores-*
          key: joint-qe-scores-${{ env.MODEL }}-${{ github.run_id }}-${{ github.run_attempt }}
