"""Whatever the user's code reads counts, whichever library opens it."""

import sqlite3
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

from gridmedal.cache import code, launch, listening, reads
from gridmedal.common import own_files
from gridmedal.errors import UserError

HEAD = """
import glob, os, sqlite3, subprocess
from pathlib import Path
import numpy as np, pandas as pd, pyarrow.dataset, pyarrow.feather, pyarrow.parquet as pq
import pyarrow as pa, sklearn.datasets
from pyarrow.parquet import read_table as table_of
from safetensors import safe_open
from safetensors.numpy import load_file
OUTSIDE = os.getcwd() + "-outside"
"""


def forget_sources():
    """A process reads each source once. The workflow would look again from a new one."""
    for cached in (code.source, code.module_file, code._analyse):
        cached.cache_clear()


def write_everything(folder, value):
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame({"v": [value]})
    for name in ("a.parquet", "parts/0.parquet", "without_ending"):
        table.to_parquet(folder / name)
    table.to_csv(folder / "a.csv")
    table.to_feather(folder / "a.feather")
    save_file({"v": np.array([value])}, folder / "a.safetensors")
    with closing(sqlite3.connect(folder / "a.db")) as database:
        table.to_sql("t", database, if_exists="replace")
    (folder / "params.py").write_text(f"V = {value}")
    if value:
        np.save(folder / "optional.npy", [value])


@pytest.fixture
def heard(own_file, tmp_path, monkeypatch):
    """Run a line of the user's code as a stage does, and return what it read."""
    monkeypatch.setattr(sys, "meta_path", sys.meta_path.copy())
    launch.compile_from_source()

    def run(line, head=""):
        name = own_file("reader", f"{HEAD}{head}\ndef run():\n    {line}\n")
        with listening.Listener([], [], tmp_path / ".log"):
            own_files.load(name).run()
        return listening.read_log(tmp_path / ".log")

    return run


@pytest.mark.parametrize(
    "line",
    [
        'pd.read_parquet("t/a.parquet")',
        'pd.read_parquet("t/parts")',
        'pq.read_table("t/" + "a.parquet")',
        'pq.ParquetFile(Path("t", "without_ending"))',
        'pyarrow.dataset.dataset(os.path.join("t", "parts")).to_table()',
        'name = "a"; pyarrow.feather.read_table(f"t/{name}.feather")',
        'list(map(pq.read_table, glob.glob("t/parts/*")))',
        'list(map(pq.read_table, Path("t").glob("*.parquet")))',
        'folder, names = Path("t"), ["a.parquet"]; list(map(pq.read_table, (folder / name for name in names)))',
        'load_file("t/a.safetensors")',
        'safe_open(Path.cwd() / "t" / "a.safetensors", "np")',
        'sqlite3.connect("t/a.db").close()',
        'pd.read_csv(Path.cwd().parent / f"{Path.cwd().name}-outside" / "a.csv")',
        'exec(Path("t/params.py").read_text())',
        'os.path.exists("t/optional.npy")',
        'Path("t/optional.npy").is_file()',
        'os.listdir("t")',
        "os.listdir(OUTSIDE)",
        'glob.glob(f"{OUTSIDE}/*.npy")',
        'list(Path(OUTSIDE).rglob("*.npy"))',
        "list(os.walk(OUTSIDE))",
        "sklearn.datasets.load_files(OUTSIDE)",
        'folder, name = Path(OUTSIDE), "a.csv"; np.genfromtxt(folder / name)',
        'folder, name = Path(OUTSIDE), "a.parquet"; table_of(folder / name)',
        'folder, name = Path(OUTSIDE), "a.parquet"; pa.OSFile(str(folder / name))',
        'dict(os.environ).get("GAIN")',
        'os.environ.copy().get("GAIN")',
        'os.path.expandvars("$GAIN")',
        'os.environ.get("GAIN", 0)',
        '"GAIN" in os.environ',
    ],
)
def test_a_change_to_what_was_read_is_noticed(heard, tmp_path, monkeypatch, line):
    folders = tmp_path / "t", tmp_path.with_name(f"{tmp_path.name}-outside")
    for folder in folders:
        write_everything(folder, 0)
    read = heard(line)
    (tmp_path / "unrelated.txt").touch()
    assert not reads.changed(read)
    for folder in folders:
        write_everything(folder, 1)
    monkeypatch.setitem(reads.INHERITED, "GAIN", "1")
    forget_sources()
    assert reads.changed(read)


def test_a_variables_value_is_not_stored_and_an_output_is_no_input(heard, monkeypatch):
    monkeypatch.setitem(reads.INHERITED, "TOKEN", "a secret")
    read = heard('os.getenv("TOKEN"); np.save("debug.npy", [1]); np.load("debug.npy")')
    assert "$TOKEN" in read and "secret" not in str(read) and "debug.npy" not in read


def test_another_program_needs_a_declaration(heard, tmp_path):
    (tmp_path / "prior.bin").write_text("1")
    line = 'subprocess.run("cat prior.*", shell=True, stdout=subprocess.DEVNULL)'
    with pytest.raises(UserError, match=r"reader\.py, line \d+ starts another program.*READS = \["):
        heard(line)
    del sys.modules["reader"]
    forget_sources()
    read = heard(line, head='READS = ["prior.bin"]')
    (tmp_path / "prior.bin").write_text("22")
    assert "prior.bin" in reads.changed(read)
