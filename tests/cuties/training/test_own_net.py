import pandas as pd
import pytest

from gridmedal.common.digests import digest
from gridmedal.cuties.training.net_check import checked
from gridmedal.errors import UserError
from trainings import trained

NET = """
from torch import nn

class Flat(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first, self.frozen = nn.LazyConv2d(width, 1, bias=False), nn.Conv2d(width, 1, 1).requires_grad_(False)

    def forward(self, x):
        return self.frozen(self.first(x.view(len(x), -1).view(x.shape)))

def build(channels, width, rate=0.5, name="a", depth: int = 1):
    return Flat(width)
"""


@pytest.fixture
def flat(own_file):
    return own_file("flat_net", NET)


def test_a_net_with_views_and_lazy_and_frozen_layers_trains(flat, shards, tmp_path):
    trained(tmp_path / "out", shards, net={"kind": flat, "width": 2}, epochs=10, sides=[32])
    losses = pd.read_parquet(tmp_path / "out/history.parquet")["loss"]
    assert losses.iloc[-1] < losses[0]


def test_values_from_the_command_line_get_their_types(flat):
    given = {"kind": flat, "width": "6", "rate": "1e-3", "name": "7", "depth": "2"}
    assert checked("here", given, [32]) == {"kind": flat, "width": 6, "rate": 0.001, "name": "7", "depth": 2}


def test_a_default_is_the_same_written_or_left_out(flat):
    written = checked("here", {"kind": flat, "width": 2, "rate": 0.5, "depth": 1.0}, [32])
    assert digest(written) == digest(checked("here", {"kind": flat, "width": 2}, [32]))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"widht": 2}, r"flat_net\.py: build\(\) got an unexpected keyword argument 'widht'\. It takes width"),
        ({}, "missing a required argument: 'width'"),
        ({"width": 2, "depth": "deep"}, "`depth` is 'deep'"),
        ({"kind": "lean", "widths": [4]}, "at least 2 items"),
        ({"kind": "lean", "widths": [4, 8, 8], "blocks": [1]}, "1 numbers for 3 widths"),
        ({"kind": "os"}, r"no workflow_scripts/os\.py"),
    ],
)
def test_wrong_keys(flat, keys, message):
    with pytest.raises(UserError, match=message):
        checked("here", {"kind": flat} | keys, [32])
