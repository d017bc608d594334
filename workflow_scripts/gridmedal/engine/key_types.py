"""The types of the configuration's values, each with the forms in which people write it."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from gridmedal.engine import variants


def expand_path(path: object) -> object:
    """Let `~` and `$NAME` mean what they mean to a shell."""
    if not isinstance(path, str | Path):
        return path
    text = os.path.expanduser(os.path.expandvars(path))
    if text.startswith(("~", "$")) and not os.path.exists(text):
        raise ValueError(f"'{text.partition('/')[0]}' names no home folder or set variable; write the path out")
    return text


def _check_variant(name: str) -> str:
    variant = variants.Variant.parse(name)
    if variant.all_examples:
        raise ValueError(f"'{name}' would be scored on examples that it learnt from; leave out +all")
    return str(variant)


def _split_at_commas(names: object) -> object:
    return names.replace(",", " ").split() if isinstance(names, str) else names


Text = Annotated[str, Field(coerce_numbers_to_str=True)]
PathText = Annotated[Text, BeforeValidator(expand_path)]
VariantName = Annotated[Text, AfterValidator(_check_variant)]
VariantNames = Annotated[tuple[VariantName, ...], BeforeValidator(_split_at_commas)]
