import pytest

from gridmedal.common.digests import digest
from gridmedal.cuties.task import Cuties
from gridmedal.engine import project
from gridmedal.engine.config import check_config, load_config
from gridmedal.engine.variants import Variant
from gridmedal.errors import UserError


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cuties_recipes": {"fast": {"epoch": 3}}}, "cuties_recipes.fast.epoch: unknown key"),
        ({"robots_recipe": "tree"}, "no robots recipe 'tree'; choose from"),
        ({"gpu_model": "a100:2"}, "gpu_model: write the card's type alone"),
        ({"results": "$NO_SUCH_VARIABLE/x"}, "names no home folder or set variable"),
        ({"cuties_recipe": "fast+fold6of5"}, "not a recipe's name"),
        ({"robots_recipes": {"a": {"extends": "b"}, "b": {"extends": "a"}}}, "a → b → a"),
        ({"robots_recipes": {"a": {"extends": "tree"}}}, "extends 'tree', which is no recipe"),
        ({"cuties_compare": "fast+all"}, "scored on examples that it learnt from"),
        ({"cuties_threshold": 50}, "cuties_threshold"),
    ],
)
def test_wrong_settings(changes, message):
    with pytest.raises(UserError, match=message):
        load_config(**changes)


def test_every_path_knows_the_home_folder_and_variables(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    monkeypatch.setenv("SCRATCH", "/scratch")
    config = load_config(results="~/x", cuties_data="~/pets.zip", robots_data="$SCRATCH/robots")
    assert (str(config.results), config.tasks["cuties"].data, config.tasks["robots"].data) == (
        "/home/me/x",
        "/home/me/pets.zip",
        "/scratch/robots",
    )


@pytest.mark.parametrize(
    "text", ["", "# results: elsewhere\n", "\ufeff# a\r\n", "cuties_recipes:\n#  fast: {epochs: 1}\n"]
)
def test_a_file_of_comments_changes_nothing(tmp_path, monkeypatch, text):
    shipped = load_config()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text(text, "utf-8")
    assert load_config() == shipped


def test_a_recipe_extends_one_of_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text("cuties_recipes: {mine: {extends: fast, net: {attention: 2}}}")
    recipes = (
        load_config(cuties_recipes={"last": {"extends": "mine", "epochs": 7}, "fast": {"speck": 0.3}})
        .tasks["cuties"]
        .recipes
    )
    fast = recipes["fast"].model_dump()
    assert recipes["last"].model_dump() == fast | {"epochs": 7, "speck": 0.3, "net": fast["net"] | {"attention": 2}}


def test_another_kind_does_not_inherit_the_settings_of_the_old_one():
    config = load_config(
        cuties_recipes={"mine": {"extends": "fast", "net": {"kind": "my_net", "width": 6}}},
        robots_recipes={"mine": {"extends": "ensemble", "model": "my_forest"}},
    )
    assert config.tasks["cuties"].recipes["mine"].net.model_extra == {"width": 6}
    assert config.tasks["robots"].recipes["mine"].keys() == {"model", "features"}


def test_a_configuration_survives_being_written():
    config = load_config(cuties_recipes={"fast": {"members": 2}})
    assert check_config(config.as_written()) == config


def test_equal_settings_have_one_identity_however_they_were_written():
    spelled_out = {"extends": "fast", "prediction_degrees": 0, "epochs": 35.0, "compiled": True, "net": {"blocks": 1}}
    config = load_config(cuties_recipes={"same": spelled_out | {"augmentation": {"hue": "0", "degrees": 12.0}}})
    restored = load_config(**config.as_written())
    assert (
        len({digest(c.tasks["cuties"].recipe_settings(name)) for c in (config, restored) for name in ("fast", "same")})
        == 1
    )


def test_a_stored_run_with_a_whole_number_for_a_float_has_that_identity_too():
    settings = load_config().tasks["cuties"].recipe_settings("fast")
    assert digest(Cuties.upgrade_stored_settings(settings | {"prediction_degrees": 0, "compiled": False})) == digest(
        settings
    )


@pytest.mark.parametrize("name", ["fast", "a-b_all+seed0", "fast+seed3+fold2of5", "fast+all"])
def test_variants_keep_their_names(name):
    assert str(Variant.parse(name)) == name


def test_init_adds_to_a_gitignore(tmp_path):
    (tmp_path / ".gitignore").write_text("mine\n/data/")
    project.init(tmp_path)
    lines = (tmp_path / ".gitignore").read_text().splitlines()
    assert lines[0] == "mine" and "/results/" in lines and lines.count("/data/") == 1
