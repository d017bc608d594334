"""Terminal Cuties: feature extraction, training time and memory."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import torch

from benchmarks import plain_cuties
from benchmarks.runs import peak, records, seconds
from gridmedal import api
from gridmedal.common.device import pick_device
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.stages.features import image_arrays
from gridmedal.cuties.training.batches import Batches
from gridmedal.cuties.training.step import Trainer
from gridmedal.engine.config import load_config
from gridmedal.engine.request import Workflow

IMAGES = 60


def extraction(config: dict[str, str]) -> Iterator[str]:
    checked = Workflow(config).build_job("cuties_check")
    archive = Archive(Path(checked.inputs["archive"]))
    pairs = [(image, mask) for _, image, mask in archive.train()[:IMAGES]]

    def decoded() -> Iterator[plain_cuties.Pair]:
        return (plain_cuties.decoded(archive.read(image), archive.read(mask)) for image, mask in pairs)

    decoding = seconds(lambda: sum(1 for _ in decoded()), 3)
    plain = seconds(lambda: [plain_cuties.arrays(*pair) for pair in decoded()])
    ours = seconds(lambda: [image_arrays(archive, *pair) for pair in pairs], 3)
    yield (
        f"zip to arrays, one core, {checked.data} data: {1000 * ours / len(pairs):.0f} ms an image; "
        f"{plain / ours:.1f}× faster than plain numpy; {ours / decoding:.2f}× the time of decoding alone"
    )


def training(config: dict[str, str]) -> Iterator[str]:
    """The selected recipe's recorded time, against that of `reference`, extrapolated from one whole epoch."""
    settings, device = load_config(**config), pick_device()
    shown = api.build("cuties/holdout_dice.txt", **config).parent / "records/holdout.json"
    inputs, reference = (
        Workflow(config).build_job("cuties_train", recipe=settings.tasks["cuties"].recipe).inputs,
        settings.tasks["cuties"].recipes["reference"],
    )
    roles = pd.read_parquet(Path(inputs["split"], "split.parquet"))["role"]
    fit, batches = torch.tensor(roles.index[roles == "fit"].tolist()), Batches(Path(inputs["features"]), device)
    steps = fit.tensor_split(math.ceil(len(fit) / reference.batch_size))
    trainer = Trainer(reference, len(steps) * reference.epochs, device)

    def train(some: Sequence[torch.Tensor]) -> None:
        *_, loss = (trainer.step(*batches.take(rows), reference.sides[-1]) for rows in some)
        loss.item()  # Waits for a GPU.

    train(steps[:2])
    whole = reference.epochs * seconds(lambda: train(steps))
    members = [made for name, made in records(shown).items() if name.startswith("cuties_train/")]
    ours = sum(made["seconds"] for made in members)
    yield f"reference: {whole:.0f} s on {device.type}, {torch.get_num_threads()} threads"
    yield (
        f"{settings.tasks['cuties'].recipe}, {members[0]['data']} data: trained in {ours:.0f} s "
        f"on {members[0]['threads']} threads {members[0]['notes']}, 1/{whole / ours:.1f} of that; {peak(shown)}"
    )
