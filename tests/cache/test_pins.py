from gridmedal.cache import pins
from gridmedal.cache.record import Record

PINNED = "dependencies:\n  - python==3.12.1\n  - numpy=={}\n  - pytorch==2.13.0[build=cpu*]\n  - pillow=={}\n"


def built(**fields):
    return Record(name="rule/label-key", inputs={}, after=[], files={}, content="", **fields)


def environment(folder, numpy="2.1", pillow="12", name="cpu.yaml"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(PINNED.format(numpy, pillow))
    return folder / name


def test_only_the_pins_of_what_a_stage_used_count_and_only_under_conda(tmp_path):
    used = pins.used_pins(environment(tmp_path / "a"), ["numpy.linalg", "torch", "json"])
    made = built(pins=used, environment="cpu.yaml")
    assert used.keys() == {"python", "numpy", "pytorch"}
    assert pins.changed(made, environment(tmp_path / "b", pillow="13")) == []
    assert pins.changed(made, environment(tmp_path / "c", numpy="2.2")) == ["numpy"]
    assert pins.changed(made, environment(tmp_path / "a", numpy="2.2", name="cuda.yaml")) == []
    assert pins.changed(made, None) == []


def test_a_build_from_outside_conda_counts_only_with_the_pinned_versions(tmp_path):
    made = built(python={"version": "3.12.1"}, libraries={"numpy": "2.1", "torch": "2.13.0+cpu"})
    assert pins.changed(made, environment(tmp_path / "a")) == []
    assert pins.changed(made, environment(tmp_path / "b", numpy="2.2")) == ["numpy"]
