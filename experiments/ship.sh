#!/usr/bin/env bash
# Turns a trained model into a shipped one. Each choice in it is made on dev rows, and the scripts' tops say how.
#
#   experiments/ship.sh DATA runs/large-final/model joint_qe/models/large-v3 2
#
# DATA is as for run_recipe_search.sh. The last argument is the model's rank in accuracy, as for ship_model.py.
set -euo pipefail
source=$1 here=$(dirname "$0") work=runs/shipping-$(basename "$3")
source "$here/recipe_data.sh"
prepare_pairs pairs

python "$here/ship_model.py" "$2" "$work/marked" data "$source/unseen" --precision int8 --splits-long \
  --error-discount 0.03 --accuracy-rank "$4"
python "$here/fit_decision.py" "$work/marked" "$work/decided" data "$source/unseen" --work "$work"
python "$here/fit_doubts.py" "$work/decided" "$3" data --work "$work"
python "$here/error_threshold.py" "$3" "$source" "$work" --write
