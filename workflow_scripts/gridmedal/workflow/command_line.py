"""Read `--configfile` and `--config` again. Snakemake's own reading turns `null` into text and 2024_01 into 202401."""

from typing import Any

from gridmedal.common.nested import merge
from gridmedal.engine.config_files import parse_words, read_all


class CommandLine:
    def __init__(self, config_settings: Any) -> None:
        self.files = [str(path) for path in config_settings.configfiles]
        self.words = parse_words(config_settings.config_args or ())
        self.changes = merge(read_all(config_settings.configfiles), self.words)
