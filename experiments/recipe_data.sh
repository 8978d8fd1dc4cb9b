# Prepares, in data/, what the recipe search and the shipped models' stages draw from. It needs $source and $here.
held_out=(--without-languages bn da el hu vi)

prepare() { [ -d "data/$1" ] || python -m joint_qe prepare "${@:2}" -o "data/$1"; }
# The folders pairs, pairs-3, pairs-4 and so on differ in their seed. Nothing is kept out of all-pairs.
prepare_pairs() {
  local kept_out=(--rows 70000 --masked-words 7000 "${held_out[@]}" --without-kinds unit)
  case $1 in
    pairs) prepare "$1" pairs --from "$source" "${kept_out[@]}" ;;
    pairs-*) prepare "$1" pairs --from "$source" "${kept_out[@]}" --seed "${1#pairs-}" ;;
    all-pairs) prepare "$1" pairs --from "$source" --rows 120000 --masked-words 10000 --seed 2 ;;
  esac
}
# More rows of three kinds of error that the model often misses. Nothing is kept out of all-rare.
prepare_rare() {
  local others kept_out=("${held_out[@]}")
  others=$(python -c "from joint_qe.training.datasets.synthetic.minimal_pairs import KINDS
print(*KINDS.keys() - {'wrong-language', 'untranslated', 'dropped-word'})")
  [ "$1" = rare ] || kept_out=(--seed 2)
  prepare "$1" pairs --from "$source" --rows 24000 --masked-words 0 "${kept_out[@]}" --without-kinds $others
}
# RARE is rare or all-rare, which takes a quarter of MLQE-PE's share, or none.
prepare_mix() {
  local name=$1 pairs=$2 rare=$3 shares=(--share data/mlqe-pe=28)
  prepare_pairs "$pairs"
  if [ "$rare" != none ]; then
    prepare_rare "$rare"
    shares=(--share data/mlqe-pe=21 --share "data/$rare=7")
  fi
  prepare "$name" mix --groups "${@:4}" \
    "${shares[@]}" --share data/mqm=27 --share "data/$pairs=33" --share data/rated=7 --share data/synthetic=5
}

prepare mlqe-pe mlqe-pe --lang all --from "$source/mlqe-pe"
prepare mqm mqm --from "$source/mqm"
prepare synthetic synthetic --from "$source/ntrex/ntrex.jsonl.xz" --tatoeba "$source/tatoeba/deu-eng.zip" --rows 30000
prepare rated rated --from "$source/rated"
mkdir -p runs
[ -f runs/dev.jsonl ] || python "$here/recipe_search.py" rows "$source/unseen" runs/dev.jsonl
