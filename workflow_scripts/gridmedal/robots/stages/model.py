"""Stage: a trained model → the file that people take, which also says what data it learnt from."""

from pathlib import Path

from gridmedal.common import checkpoint, stored_model


def run(out: Path, trained: Path, data: str) -> dict[str, str]:
    header, arrays = stored_model.load(trained, "robots")
    checkpoint.save(out, "robots", header | {"data": data}, arrays)
    return {"headline": "model"}
