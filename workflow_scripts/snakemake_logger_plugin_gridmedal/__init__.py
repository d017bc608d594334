"""A console for people: a line for each stage, and the scores at the end. `--verbose` shows all that Snakemake says.

Snakemake finds a logger plugin by this package's name, before it reads the Snakefile. So this imports nothing of
gridmedal, whose copy the Snakefile chooses.
"""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

CHATTER = re.compile(
    r"(Assuming unrestricted|Building DAG|Using (shell|workflow|profile)|Select jobs|Execute \d+ job"
    r"|Conda environments: |Activating conda|host: |Complete log|Elapsed time|Shutting down|Exiting because"
    r"|Job failed, going on|Reasons:|Restored previous|Cannot restore|Removing output files|At least one job"
    r"|\d+ jobs have (missing|outdated)|Some jobs were triggered|Rules with provenance"
    r"|RuleException:\s+CalledProcessError|WorkflowError:\s+At least one job|Cleaning up log|MinJobAge|SLURM run ID"
    r"|    \(check individual|    [a-z ]+:\n        )"
)
PASSED_ON = (None, LogEvent.SHELLCMD, LogEvent.ERROR, LogEvent.DEBUG_DAG, LogEvent.GROUP_ERROR)


def _use_a_cache_that_can_be_written() -> None:
    """Snakemake makes a folder in the home's cache before it reads any Snakefile. Only this module runs earlier."""
    cache = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "snakemake")
    with suppress(OSError):
        os.makedirs(cache, exist_ok=True)
    if not os.access(cache, os.W_OK):
        os.environ["XDG_CACHE_HOME"] = os.environ["MPLCONFIGDIR"] = os.path.abspath(".snakemake/cache")


_use_a_cache_that_can_be_written()


class LogHandler(LogHandlerBase):  # type: ignore[misc]
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._stream = sys.stdout if self.common_settings.dryrun else sys.stderr
        self._closing_words: Callable[[], Iterable[str]] = list
        self._failed: set[int] = set()
        self._ran = False

    def _line(self, record: logging.LogRecord) -> str | None:
        event, facts = getattr(record, "event", None), vars(record)
        if event == LogEvent.JOB_INFO:
            return facts["rule_msg"] or (None if facts["rule_name"] in ("all", "requested") else facts["rule_name"])
        if event == LogEvent.JOB_ERROR and facts["jobid"] not in self._failed:
            self._failed.add(facts["jobid"])
            return f"{facts['rule_name']} failed. Its log: {', '.join(facts['log'])}"
        text = self.format(record) if event in PASSED_ON else ""
        return None if CHATTER.match(text) else text

    def emit(self, record: logging.LogRecord) -> None:
        self._closing_words = getattr(record, "closing_words", self._closing_words)
        self._ran |= getattr(record, "event", None) == LogEvent.WORKFLOW_STARTED or "Nothing to be" in str(record.msg)
        plain = self.common_settings.verbose or (self.common_settings.dryrun and self.common_settings.quiet)
        line = self.format(record) if plain else self._line(record)
        if line and line != "None":
            print(line, file=self._stream, flush=True)

    def close(self) -> None:
        if (
            self._ran
            and not self._failed
            and not self.common_settings.dryrun
            and (lines := list(self._closing_words()))
        ):
            print("", *lines, sep="\n", file=self._stream, flush=True)
        self._ran = False
        super().close()
