"""The table of tracers."""

from joint_qe.errors import located
from joint_qe.nmt.backends.decoder_only import DecoderOnly
from joint_qe.nmt.backends.encoder_decoder import EncoderDecoder
from joint_qe.nmt.tracer import Tracer
from joint_qe.options import ViewOptions

# The first that opens a model runs it. The last one takes all the rest, and says what it cannot read.
TRACERS: dict[str, type[Tracer]] = {
    "decoder_only": DecoderOnly,
    "encoder_decoder": EncoderDecoder,
}


def open_tracer(view: str, model: str, options: ViewOptions) -> Tracer:
    with located(model):
        return next(kind for kind in TRACERS.values() if kind.opens(model)).from_pretrained(view, model, options)


def tracer_name(tracer: Tracer) -> str:
    return next(name for name, kind in TRACERS.items() if type(tracer) is kind)
