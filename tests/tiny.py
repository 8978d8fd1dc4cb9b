"""Tiny models of the real architectures, with real tokenisers, all made here from a toy corpus."""

import argparse
import io
import json
import random
import re
import shutil
import tarfile
from collections import Counter
from functools import cache
from pathlib import Path

import sentencepiece as spm
import torch
import transformers as tf
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from joint_qe import Segment
from joint_qe.cli import main
from joint_qe.model.encoder import Encoder
from joint_qe.model.evidence import EvidenceGatherer
from joint_qe.model.joint import JointModel
from joint_qe.model.saving import pack_files, save_model
from joint_qe.model.training import select_trainable
from joint_qe.options import EstimatorOptions, RuntimeOptions, ViewOptions
from joint_qe.text.batching import Row

LEXICON = {
    "the": "die", "cat": "Katze", "dog": "Hund", "house": "Haus", "sees": "sieht", "loves": "liebt",
    "big": "groß", "small": "klein", "green": "grün", "and": "und", "not": "nicht", "today": "heute",
    "water": "Wasser", "bread": "Brot", "eats": "isst", "well-known": "bekannt", "it's": "es", "old": "alt",
}  # fmt: skip
PAIRS = [
    ("the cat sees the big dog.", "die Katze sieht die groß Hund."),
    ("water", "Wasser und Brot, heute nicht"),
    ("it's the well-known old house, and the small green dog eats bread today.", "es alt Haus."),
    ("the dog loves bread", "die Hund liebt Brot"),
]
MAX_POSITIONS = 96
RATES = {"dropout": 0.2, "attention_dropout": 0.3, "activation_dropout": 0.25}
HF_FAMILIES = ("marian", "m2m100", "nllb", "mbart25", "mbart50", "fsmt", "t5", "flan")
FAIRSEQ_FAMILIES = ("fairseq_bpe", "fairseq_spm")
FAMILIES = HF_FAMILIES + FAIRSEQ_FAMILIES
DECODER_ONLY_FAMILIES = ("llama", "gpt2")


def parallel(count, seed=0):
    rng = random.Random(seed)
    sources = [rng.choices(list(LEXICON), k=rng.randint(2, 8)) for _ in range(count)]
    return [(" ".join(words), " ".join(LEXICON[word] for word in words)) for words in sources]


def corpus():
    return [text + end for pair in parallel(200) for text, end in zip(pair, ".,", strict=True)] + [
        "translate English to German: < s > / mask pad"
    ]


@cache
def sentencepiece_model(kind="unigram"):
    model = io.BytesIO()
    spm.SentencePieceTrainer.train(
        sentence_iterator=iter(corpus()), model_writer=model, vocab_size=70, model_type=kind,
        character_coverage=1.0, minloglevel=2, num_threads=1, hard_vocab_limit=False,
    )  # fmt: skip
    return model.getvalue()


def scored_pieces():
    model = spm.SentencePieceProcessor(model_proto=sentencepiece_model())
    return [(model.id_to_piece(index), model.get_score(index)) for index in range(3, len(model))]


def controls(*tokens):
    return [(token, 0.0) for token in tokens]


def roughen(model, seed=0):
    """Fresh models have zero biases, unit norms and flat outputs, which would hide many mistakes."""
    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for name, weight in [*model.named_parameters(), *model.named_buffers()]:
            if weight.requires_grad or "final_logits_bias" in name:
                noise = torch.randn(weight.shape, generator=generator)
                is_scale = "norm" in name and name.endswith("weight")
                weight.copy_(1 + 0.2 * noise if is_scale else noise * (0.25 if weight.dim() > 1 else 0.1))
    return model


def make_xlmr(folder, dropout=0.0):
    vocabulary = controls("<s>", "<pad>", "</s>", "<unk>") + scored_pieces() + controls("<mask>")
    tf.XLMRobertaTokenizer(vocab=vocabulary).save_pretrained(folder)
    config = tf.XLMRobertaConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=64, max_position_embeddings=130, type_vocab_size=1, initializer_range=0.1,
        hidden_dropout_prob=dropout, attention_probs_dropout_prob=dropout,
    )  # fmt: skip
    torch.manual_seed(0)
    tf.XLMRobertaModel(config, add_pooling_layer=False).save_pretrained(folder)
    return folder


def write_vocabulary(path, tokens):
    path.write_text(json.dumps({token: index for index, token in enumerate(tokens)}))
    return str(path)


@cache
def moses_bpe():
    """The codes, and the subwords that they give on the corpus."""
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer("en")
    lines = [moses.tokenize(text, aggressive_dash_splits=True, return_str=True) for text in corpus()]
    codes = io.StringIO()
    learn_bpe(io.StringIO("\n".join(lines)), codes, 40)
    bpe = BPE(io.StringIO(codes.getvalue()))
    return codes.getvalue(), Counter(piece for line in lines for piece in bpe.segment(line).split())


def make_hf(family, folder, layers=2):
    folder.mkdir(parents=True, exist_ok=True)
    pieces = [piece for piece, _ in scored_pieces()]
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    spm_path = folder / "made.spm"
    spm_path.write_bytes(sentencepiece_model())
    shape = {
        "d_model": 16, "encoder_layers": layers, "decoder_layers": layers, "encoder_attention_heads": 2,
        "decoder_attention_heads": 4, "encoder_ffn_dim": 24, "decoder_ffn_dim": 40, "scale_embedding": True,
        "max_position_embeddings": MAX_POSITIONS, "encoder_layerdrop": 0.0, "decoder_layerdrop": 0.0, **RATES,
    }  # fmt: skip
    if family == "marian":
        vocabulary = write_vocabulary(folder / "made.json", ["</s>", "<unk>", ">>deu<<", ">>fra<<", *pieces, "<pad>"])
        tokenizer = tf.MarianTokenizer(str(spm_path), str(spm_path), vocabulary, source_lang="en", target_lang="mul")
        pad = tokenizer.pad_token_id
        config = tf.MarianConfig(
            vocab_size=len(tokenizer), pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0,
            activation_function="swish", **shape,
        )  # fmt: skip
    elif family == "m2m100":
        tokenizer = tf.M2M100Tokenizer(write_vocabulary(folder / "made.json", specials + pieces), str(spm_path))
        config = tf.M2M100Config(vocab_size=len(specials + pieces) + 108, **shape)
    elif family == "nllb":
        letters = sorted({letter for text in corpus() for letter in text.replace(" ", "▁")})
        merges = [("▁", "t"), ("▁t", "h"), ("▁th", "e"), ("i", "e"), ("u", "n")]
        tokens = specials + letters + ["".join(merge) for merge in merges]
        tokenizer = tf.NllbTokenizer(
            vocab={token: index for index, token in enumerate(tokens)}, merges=merges,
            extra_special_tokens=["eng_Latn", "deu_Latn", "ron_Latn"],
        )  # fmt: skip
        config = tf.M2M100Config(vocab_size=len(tokenizer), **shape)
    elif family.startswith("mbart"):
        languages = controls(*tf.models.mbart.tokenization_mbart.FAIRSEQ_LANGUAGE_CODES, "<mask>")
        if family == "mbart25":
            tokenizer = tf.MBartTokenizer(vocab=controls(*specials) + scored_pieces() + languages)
        else:
            tokenizer = tf.MBart50Tokenizer(vocab=controls("<unk>", "<s>", "</s>") + scored_pieces())
        config = tf.MBartConfig(vocab_size=len(tokenizer), decoder_start_token_id=2, **shape)
    elif family == "fsmt":
        codes, counts = moses_bpe()
        (folder / "made.txt").write_text(codes.partition("\n")[2])
        tokens = [piece[:-2] if piece.endswith("@@") else f"{piece}</w>" for piece in counts]
        tokenizer = tf.FSMTTokenizer(
            ["en", "de"], write_vocabulary(folder / "made.json", specials + tokens),
            write_vocabulary(folder / "made-target.json", [*specials, "extra", *reversed(tokens)]),
            str(folder / "made.txt"),
        )  # fmt: skip
        size = len(specials + tokens)
        config = tf.FSMTConfig(langs=["en", "de"], src_vocab_size=size, tgt_vocab_size=size + 1, **shape)
    else:
        tokenizer = tf.T5Tokenizer(vocab=controls("<pad>", "</s>", "<unk>") + scored_pieces(), extra_ids=0)
        config = tf.T5Config(
            vocab_size=len(tokenizer), d_model=16, d_kv=6, d_ff=24, num_layers=layers, num_heads=2,
            relative_attention_num_buckets=8, relative_attention_max_distance=20, dropout_rate=0.2,
            decoder_start_token_id=0, n_positions=MAX_POSITIONS, tie_word_embeddings=family == "t5",
            feed_forward_proj="relu" if family == "t5" else "gated-gelu",
            task_specific_params={
                "translation_en_to_de": {"prefix": "translate English to German: "},
                "translation_de_to_en": {"prefix": "translate German to English: "},
            },
        )  # fmt: skip
    tokenizer.save_pretrained(folder)
    model = tf.AutoModelForSeq2SeqLM.from_config(config)
    if family == "flan":
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    roughen(model).save_pretrained(folder)
    return folder


def make_fairseq(family, folder, layers=2, langs=("en", "de")):
    """A folder as MLQE's engines come in, with the Namespace of arguments that old checkpoints hold."""
    from fairseq.data import Dictionary
    from fairseq.models.transformer import TransformerModel

    folder.mkdir(parents=True, exist_ok=True)
    args = argparse.Namespace(
        arch="transformer", task="translation", data="gone", source_lang=langs[0], target_lang=langs[1],
        encoder_embed_dim=16, encoder_ffn_embed_dim=24, decoder_ffn_embed_dim=40, encoder_layers=layers,
        decoder_layers=layers, encoder_attention_heads=2, decoder_attention_heads=4,
        max_source_positions=MAX_POSITIONS, max_target_positions=MAX_POSITIONS, **RATES,
    )  # fmt: skip
    if family == "fairseq_bpe":
        codes, counts = moses_bpe()
        (folder / "bpecodes").write_text(codes)
        symbols = [list(counts), ["extra", *reversed(counts)]]
    else:
        (folder / "sentencepiece.bpe.model").write_bytes(sentencepiece_model("bpe"))
        model = spm.SentencePieceProcessor(model_proto=sentencepiece_model("bpe"))
        symbols = [[model.id_to_piece(index) for index in range(3, len(model))]] * 2
        vars(args).update(
            share_all_embeddings=True, encoder_normalize_before=True, decoder_normalize_before=True,
            encoder_learned_pos=True, layernorm_embedding=True, activation_fn="gelu",
        )  # fmt: skip
    for lang, side in zip(langs, symbols, strict=True):
        (folder / f"dict.{lang}.txt").write_text("".join(f"{symbol} 1\n" for symbol in side))
    source, target = (Dictionary.load(str(folder / f"dict.{lang}.txt")) for lang in langs)
    task = argparse.Namespace(source_dictionary=source, target_dictionary=target)
    state = {
        "args": args,
        "model": roughen(TransformerModel.build_model(args, task)).state_dict(),
        "optimizer_history": [{"optimizer_name": "Adam", "lr_scheduler_state": {}, "num_updates": 0}],
        "extra_state": {"train_iterator": {"epoch": 1}},
    }
    torch.save(state, folder / f"{'-'.join(langs)}.pt")
    return folder


CHAT_TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)


def make_decoder_only(family, folder):
    """Llama with a chat template and tied embeddings, or GPT-2 with no template. Both have byte-level subwords."""
    from tokenizers import ByteLevelBPETokenizer

    subwords = ByteLevelBPETokenizer()
    subwords.train_from_iterator(corpus(), 330, special_tokens=["<|start|>", "<|end|>"], show_progress=False)
    tokenizer = tf.PreTrainedTokenizerFast(tokenizer_object=subwords._tokenizer, eos_token="<|end|>")
    shape = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 1}
    if family == "llama":
        tokenizer.chat_template = CHAT_TEMPLATE
        config = tf.LlamaConfig(
            hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=4, num_key_value_heads=2,
            max_position_embeddings=200, tie_word_embeddings=True, **shape,
        )  # fmt: skip
    else:
        config = tf.GPT2Config(n_embd=16, n_layer=2, n_head=4, n_positions=200, resid_pdrop=0.2, **shape)
    tokenizer.save_pretrained(folder)
    roughen(tf.AutoModelForCausalLM.from_config(config)).save_pretrained(folder)
    return folder


def make_nmt(family, folder, layers=2):
    if family in DECODER_ONLY_FAMILIES:
        return make_decoder_only(family, folder)
    return (make_fairseq if family in FAIRSEQ_FAMILIES else make_hf)(family, folder, layers)


def labelled_rows(count, seed=0):
    """Toy translations in which `nicht` is always a wrong word, and the scores follow its share."""
    rng = random.Random(seed)
    rows = []
    for src, _ in parallel(count, seed):
        words = [word for word in src.split() if word != "not"] or ["cat"]
        bad = [rng.random() < 0.3 for _ in words]
        share = sum(bad) / len(bad)
        rows.append(
            {
                "src": " ".join(words),
                "mt": " ".join("nicht" if wrong else LEXICON[w] for w, wrong in zip(words, bad, strict=True)),
                "pe": " ".join(LEXICON[word] for word in words),
                "da": 1 - 3 * share,
                "hter": share,
                "mt_tags": bad,
                "gap_tags": [False, *bad],
                "src_tags": bad,
            }
        )
    return rows


def rated_rows(count, seed=0):
    """As `labelled_rows`, with a quality from 0 to 100, a span on each `nicht`, and an engine that doubts it."""
    rows = []
    for row in labelled_rows(count, seed):
        spans = [{"start": m.start(), "end": m.end(), "severity": "major"} for m in re.finditer("nicht", row["mt"])]
        labels = {"quality_100": 95 - 80 * row["hter"], "error_spans": spans, "omission_spans": []}
        logged = {"tokens": row["mt"].split(), "logprobs": [-3.0 if bad else -0.5 for bad in row["mt_tags"]]}
        rows.append({"src": row["src"], "mt": row["mt"], **labels, **logged})
    rows[0]["omission_spans"] = [{"start": 0, "end": 2, "severity": "minor"}]
    return rows


def ship(folder, xlmr):
    data = prepare(folder, {"train": rated_rows(200), "valid": rated_rows(40, 1)})
    settings = f"model.encoder={xlmr} task.precision=fp32 optimization.max_update=90 lr_scheduler.warmup_updates=3"
    settings += " optimization.lr=5e-3 optimizer.encoder_lr=3e-3"
    assert main(["train", str(data), "--config", "multilingual", "-o", str(folder / "run"), *settings.split()]) == 0
    model = shutil.copytree(folder / "run/model", folder / "models/base-v1")
    manifest = json.loads((model / "joint_qe.json").read_text())
    manifest["view_options"] |= {"logged": False, "features": "none", "lang": None}
    (model / "joint_qe.json").write_text(json.dumps(manifest))
    return model.parent


def write_jsonl(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def prepare(folder, splits):
    flags = [f"--{split}={write_jsonl(folder / f'{split}.jsonl', rows)}" for split, rows in splits.items()]
    assert main(["prepare", *flags, "--lang", "en-de", "-o", str(folder / "data")]) == 0
    return folder / "data"


def joint_model(xlmr, heads="da,hter,mt,gap,src", **settings):
    """`settings` are options of the views or of the estimator."""
    settings = {name: str(value) if isinstance(value, Path) else value for name, value in settings.items()}
    shape = {name: settings.pop(name) for name in vars(EstimatorOptions()) if name in settings}
    options = ViewOptions(**{"lang": "en-de", "passes": 3, "features": "tp,softmax_ent,d_tp,d_var", **settings})
    gatherer, encoder = EvidenceGatherer.from_pretrained(options), Encoder.from_pretrained(str(xlmr))
    torch.manual_seed(0)
    model = JointModel(gatherer, encoder, EstimatorOptions(heads=heads, head_dropout=0.0, **shape))
    select_trainable(model)
    model.prepare(RuntimeOptions(precision="fp32", no_cache=True), torch.device("cpu"))
    return model.eval()


def save(model, folder):
    save_model(pack_files(model), model.state_dict(), folder)
    return folder


def rows(pairs=PAIRS):
    return [Row.of(Segment(*pair)) for pair in pairs]


def forward(model, pairs=PAIRS):
    return model(model.collator(rows(pairs)))


def trace(view, pairs, needs):
    return view([view.reader(row) for row in rows(pairs)], needs)


def scoring(score, src="a", mt="b", **more):
    """A row whose untrained score, by the logged view, is `score`."""
    return {"src": src, "mt": mt, "tokens": [mt], "logprobs": [score], **more}


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def mlqe_files(rows):
    def lines(cell):
        return "".join(f"{cell(row)}\n" for row in rows)

    def tags(values):
        return " ".join("BAD" if bad else "OK" for bad in values)

    scores = lines(lambda row: f"{row['src']}\t{row['mt']}\t{100 - 100 * row['hter']}\t{row['da']}")
    return {
        "direct-assessments": {
            "x.tsv": f"original\ttranslation\tmean\tz_mean\n{scores}",
            "word-probas/mt.x": lines(lambda row: row["mt"]),
            "word-probas/word_probas.x": lines(lambda row: " ".join(str(-1 - bad) for bad in row["mt_tags"])),
        },
        "post-editing": {
            **{f"x.{name}": lines(lambda row, name=name: row[name]) for name in ("src", "mt", "pe", "hter")},
            "x.tags": lines(lambda row: tags([False, *(tag for bad in row["mt_tags"] for tag in (bad, bad))])),
            "x.source_tags": lines(lambda row: tags(row["src_tags"])),
        },
    }


def write_mlqe_clone(root, halves, splits=("train", "dev", "test")):
    """ro-en in MLQE-PE's layout, with the same files in each of the splits."""
    for half, contents in halves.items():
        for split in splits:
            folder = root / "data" / half / split
            folder.mkdir(parents=True)
            with tarfile.open(folder / f"ro-en-{split}.tar.gz", "w:gz") as archive:
                for name, content in contents.items():
                    member = tarfile.TarInfo(f"ro-en/{name}")
                    member.size = len(content.encode())
                    archive.addfile(member, io.BytesIO(content.encode()))
    return root
