"""What a Cuties model of format version 1 leaves unsaid, as it was in that release. Nothing here may change."""

from typing import Any

SAMPLE_LOGITS = {
    "lean": [0.36007, 1.42311, 1.4576, 0.85229, 0.94184, -0.37461, -0.73596, 0.96674, -0.8986],
    "unet": [-0.92567, -3.92643, -2.90944, -3.03837, -1.49743, -12.14496, -6.93082, 0.76551, -4.95596],
}
"""The file does not hold what it predicted. This is what `model_file.sample_logits` gave with the code of its time."""

_ONE_SIZE = {"sides": [128], "degrees": 0.0, "speck": 0.0}
_FOUR_SIZES = {"sides": [96, 128, 160, 192], "degrees": 0.0, "speck": 0.05}


def prediction_settings(training: dict[str, Any]) -> dict[str, Any]:
    """Return the test-time sizes and the `speck` of the shipped recipe that a training came from.

    `fast` and `best` trained a lean net with zoom, and predicted at four sizes. `reference`, `reference_quick` and
    `rgb` trained a U-Net without zoom, and predicted at one. A changed recipe counts as the one that it resembles.
    """
    zoom = training.get("augmentation", {}).get("zoom", [1, 1])
    return _FOUR_SIZES if training["net"]["kind"] == "lean" and zoom != [1, 1] else _ONE_SIZE
