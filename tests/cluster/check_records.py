"""After run.sh: every stage ran as a Slurm job, with the pinned environment's libraries and none of the host's."""

import json
from pathlib import Path

import yaml

from gridmedal.cache.pins import conda_name

pins = dict(
    pin.partition("[")[0].split("==") for pin in yaml.safe_load(Path("envs/cpu.yaml").read_text())["dependencies"]
)
records = [json.loads(path.read_bytes()) for path in Path("results/cache").glob("*/*/record.json")]
assert {"cuties_train", "robots_train"} <= {record["name"].partition("/")[0] for record in records}
for record in records:
    assert record["slurm_job"], record["name"]
    assert ".snakemake/conda" in record["python"]["prefix"] and record["python"]["version"] == pins["python"], record
    for library, version in record["libraries"].items():
        assert version == pins[conda_name(library)], (record["name"], library, version)
assert {"torch", "numpy"} <= {"torch" if name == "pytorch" else name for record in records for name in record["pins"]}
print(f"{len(records)} stages ran under Slurm, with the libraries of envs/cpu.yaml")
