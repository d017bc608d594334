"""A value means the same in `config.yaml`, in a `--configfile` and after `--config`."""

import pytest

from gridmedal.engine import project
from gridmedal.engine.config import load_config
from gridmedal.engine.config_files import parse_words, read_config
from gridmedal.errors import UserError


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("gpu_model", "null", None),
        ("slurm_account", "2024_01", "2024_01"),
        ("slurm_account", "007", "007"),
        ("slurm_partition", "no", "no"),
        ("gpu", "true", True),
        ("cluster_threads", "4", 4),
    ],
)
def test_a_word_and_a_line_of_a_file_give_the_same(tmp_path, key, text, value):
    (tmp_path / "mine.yaml").write_text(f"{key}: {text}\n")
    for values in (parse_words([f"{key}={text}"]), read_config(tmp_path / "mine.yaml")):
        assert getattr(load_config(**values), key) == value


def test_null_inside_a_block():
    config = load_config(**parse_words(["cuties_recipes={quick: {muon_rate: null}}"]))
    assert config.tasks["cuties"].recipes["quick"].muon_rate is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("robots_recipes: {a: {}}\ngpu: true\nrobots_recipes: {b: {}}", "lines 1 and 3: the key `robots_recipes`"),
        ("robots_recipes:\n  a:\n    seed: 1\n    'seed': 2", "lines 3 and 4: the key `seed`"),
    ],
)
def test_a_key_that_stands_twice_is_refused(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        read_config(tmp_path / "config.yaml")


def test_init_keeps_a_partial_configuration(empty, tmp_path):
    folder = type(empty)(tmp_path / "partial")
    folder.write("config.yaml", "robots_recipe: always_up  # Mine.\n")
    project.init(folder.root)
    assert (folder / "config.yaml").read_text() == "robots_recipe: always_up  # Mine.\n"
    assert "robots_train/always_up" in folder.snakemake("results/robots/holdout.json", "--dry-run").replace(" ", "/")
