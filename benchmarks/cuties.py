"""Terminal Cuties: feature extraction, training time and memory."""

import math
from collections.abc import Iterator

import pandas as pd
import torch

from benchmarks import plain_cuties
from benchmarks.runs import peak, seconds, workflow
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.loss import segmentation_loss
from gridmedal.cuties.nets import Segmenter
from gridmedal.cuties.plan import CutiesPlan
from gridmedal.cuties.stages.features import image_arrays
from gridmedal.cuties.training.batches import Batches
from gridmedal.project import load_config

IMAGES, STEPS, WARM_UP_STEPS = 60, 30, 2


def _built(config: dict[str, str], *arguments: str) -> CutiesPlan:
    plan = CutiesPlan(load_config(**config))
    workflow([str(plan.results / "cuties/holdout_dice.txt"), *arguments], **config)
    return plan


def extraction(config: dict[str, str]) -> Iterator[str]:
    plan = _built(config, "--until", "cuties_check")
    archive = Archive(plan.parts["train"].path)
    pairs = [(image, mask) for _, image, mask in archive.train()[:IMAGES]]

    def decoded() -> Iterator[plain_cuties.Pair]:
        return (plain_cuties.decoded(archive.read(image), archive.read(mask)) for image, mask in pairs)

    decoding = seconds(lambda: sum(1 for _ in decoded()), 3)
    plain = seconds(lambda: [plain_cuties.arrays(*pair) for pair in decoded()])
    ours = seconds(lambda: [image_arrays(archive, *pair) for pair in pairs], 3)
    yield (
        f"zip to arrays, one core, {plan.data} data: {1000 * ours / len(pairs):.0f} ms an image; "
        f"{plain / ours:.1f}× faster than plain numpy; {ours / decoding:.2f}× the time of decoding alone"
    )


def training(config: dict[str, str]) -> Iterator[str]:
    """The selected recipe's recorded time, against `reference` as published: float32, in the default memory layout."""
    plan = _built(config)
    recipe, published = plan.config.cuties_recipe, plan.config.cuties_recipes["reference"]
    count = int((pd.read_parquet(plan.split().path / "split.parquet")["role"] == "fit").sum())
    batches, model = Batches(plan.features("train").path, torch.device("cpu")), Segmenter(published.net)
    optimiser = torch.optim.AdamW(model.parameters(), published.learning_rate, weight_decay=published.weight_decay)

    def steps(number: int) -> None:
        for _ in range(number):
            features, targets = batches.take(torch.randint(count, (published.batch_size,)))
            logits = model.net(features.permute(0, 3, 1, 2).contiguous() / 255)
            optimiser.zero_grad()
            segmentation_loss(logits, features, targets.float()).backward()
            optimiser.step()

    steps(WARM_UP_STEPS)
    step = seconds(lambda: steps(STEPS)) / STEPS
    whole = step * math.ceil(count / published.batch_size) * published.epochs
    record = plan.train(recipe).built
    assert record is not None
    yield f"reference: {step:.2f} s a step on {torch.get_num_threads()} threads, so {whole / 60:.0f} min"
    yield (
        f"{recipe}, {plan.data} data: trained in {record['seconds'] / 60:.1f} min on {record['threads']} threads "
        f"({record['notes']['device']}), 1/{whole / record['seconds']:.1f} of that; "
        f"{peak(plan.results / 'cuties/records/holdout.json')}"
    )
