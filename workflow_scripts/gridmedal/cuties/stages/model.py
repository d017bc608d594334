"""Stage: a recipe's trained nets → one file, which also says how they make a mask."""

from pathlib import Path

import numpy as np

from gridmedal.common import checkpoint, stored_model


def run(
    out: Path, members: list[Path], sides: list[int], degrees: float, threshold: float, speck: float, data: str
) -> dict[str, str]:
    headers, each = zip(*(stored_model.load(member, "cuties") for member in members), strict=True)
    arrays = {
        f"{number}/{name.removeprefix('0/')}": array
        for number, own in enumerate(each)
        for name, array in own.items()
        if name != checkpoint.CHECKS
    }
    arrays[checkpoint.CHECKS] = np.concatenate([own[checkpoint.CHECKS] for own in each])
    prediction = {"sides": sides, "degrees": degrees, "threshold": threshold, "speck": speck}
    checkpoint.save(out, "cuties", headers[0] | {"prediction": prediction, "data": data}, arrays)
    return {"headline": "model"}
