"""What the fork server does once, so that no process forked from it has to.

Our plugin is left out, so that each command loads it through --user-dir.
"""

import gc
from importlib import import_module

gc.disable()
for name in [
    "fairseq",
    "deepspeed.runtime.zero.muon.muon_optimizer",
    "peft",
    "sklearn.linear_model",
    "transformers.models.auto.modeling_auto",
    "transformers.models.auto.tokenization_auto",
    "transformers.models.t5.modeling_t5",
    "transformers.models.xlm_roberta.modeling_xlm_roberta",
    "joint_qe.training.refitting",
    "forking",
]:
    import_module(name)


def fill_caches():
    from fairseq import options
    from fairseq.dataclass.utils import convert_namespace_to_omegaconf
    from hydra.core.global_hydra import GlobalHydra

    from joint_qe.text.preprocessing import tokenizer

    # hydra's parser learns as it goes, and its first config takes several times as long as the rest.
    convert_namespace_to_omegaconf(
        options.parse_args_and_arch(options.get_training_parser(), ["x", "--arch", "transformer"])
    )
    GlobalHydra.instance().clear()
    for lang in ("en", "de"):
        tokenizer("moses_hyphens", lang)("Warm, well-known.")


fill_caches()
gc.freeze()  # a collection in a forked process would copy every page that it looks at
gc.set_threshold(50_000)
gc.enable()
