import math

import pytest

from joint_qe import JointQeError
from joint_qe.options import ForestOptions, ViewOptions, checked


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (ViewOptions(passes=-1), "passes must be at least 0, not -1"),
        (ViewOptions(dropout=1.0), "dropout must be below 1, not 1.0"),
        (ViewOptions(cdp_power=math.nan), "cdp_power must be at least 1, not nan"),
        (ViewOptions(passes=2.5), "passes cannot be 2.5; input should be a valid integer"),
        (ForestOptions(label="bleu"), "label cannot be 'bleu'; choose from da, hter"),
    ],
)
def test_an_option_outside_its_type_or_limits_is_refused_by_name(options, message):
    with pytest.raises(JointQeError, match=message):
        checked(options)
