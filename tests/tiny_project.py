"""Three tiny stages on the real graph, runner and results, with a few lines in place of Snakemake's scheduler.

Every process of a real run is a fork here, so a sequence of runs takes a fraction of a second.
"""

import os
import sys
import traceback
from contextlib import redirect_stderr
from pathlib import Path
from types import SimpleNamespace

import pydantic
from snakemake.io import is_flagged

from gridmedal.cache import build, code, launch
from gridmedal.cache.clean import clean
from gridmedal.cache.publish import Copies, Shown
from gridmedal.common import typed_json
from gridmedal.engine.task import Task
from gridmedal.workflow.graph import Graph
from gridmedal.workflow.results import Results
from gridmedal.workflow.targets import Targets

pydantic.validate_call(lambda out: out)(0)  # Imports its parts once, not in every fork.

STAGE = """
import os
from pathlib import Path
{imports}
FACTOR, IDLE = {factor}, {idle}

def run(out, given, rate=0):
    text, extra = (given / "{reads}" if given.is_dir() else given).read_text(), {extra}
    key = repr(["{name}", FACTOR, IDLE, rate, text, extra])
    with open(os.environ["GRIDMEDAL_COMPUTED"], "a") as log:
        print(key, file=log)
    (out / "{writes}").write_text(f"{name}({{FACTOR}},{{rate}},{{text}},{{extra}})" + {luck})
    return {{"key": key}}
"""
PLAIN = {"imports": "", "extra": "0", "luck": "''"}
STAGES = {
    "prepare": PLAIN
    | {
        "reads": "",
        "writes": "table.txt",
        "imports": "import helper",
        "extra": "[helper.VALUE, Path('side.txt').read_text()]",
    },
    "train": PLAIN | {"reads": "table.txt", "writes": "model.safetensors", "luck": "os.environ['GRIDMEDAL_LUCK']"},
    "score": PLAIN | {"reads": "model.safetensors", "writes": "score.txt"},
}
SHOWN = {"table": "robots/table.txt", "model": "robots/model.safetensors", "score": "robots/score.txt"}
CHANGES_TO_THE_DISK = ("os.rename", "os.link", "os.remove", "os.mkdir", "os.rmdir", "shutil.move")
KILLED = 9


def write(state):
    """The project's files, in the current folder."""
    files = {
        "data.txt": state["data"],
        "side.txt": state["side"],
        "workflow_scripts/helper.py": f"VALUE = {state['helper']}",
    }
    for name, parts in STAGES.items():
        files[f"workflow_scripts/{name}.py"] = STAGE.format(
            name=name, factor=state[name], idle=state[f"{name}_idle"], **parts
        )
    for path, text in files.items():
        if not Path(path).exists() or Path(path).read_text() != str(text):
            Path(path).write_text(str(text))


def expected(state):
    """The texts of a build from nothing, luck aside."""
    table = f"prepare({state['prepare']},0,{state['data']},{[state['helper'], str(state['side'])]})"
    model = f"train({state['train']},{state['rate']},{table},0)"
    return {"table": table, "model": model, "score": f"score({state['score']},0,{model},0)"}


def forked(work, *arguments):
    """Its exit status."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        with open(os.devnull, "w") as silence, redirect_stderr(silence):
            work(*arguments)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)


def die_at(step):
    """Like `kill -9`, just before that change to the disk. The count is shared with the forks of this process."""
    steps, writer = os.pipe()
    os.write(writer, b"." * step)
    os.close(writer)

    def count(event, arguments):
        changes = event in CHANGES_TO_THE_DISK or (event == "open" and arguments[2] & os.O_CREAT)
        if changes and ".snakemake" not in str(arguments[0]) and not os.read(steps, 1):
            os._exit(KILLED)

    sys.addaudithook(count)


class Tiny(Task):
    name, title, training_rule, holdout_rule = "robots", "Tiny", "robots_train", "none"


Tiny.model_rebuild()  # Once, not in every fork.


def _declared(state, forced):
    rules = {}
    config = SimpleNamespace(
        results=Path("results"),
        borrow_from=None,
        tasks={"robots": Tiny(data="data.txt", recipe="a", recipes={"a": {}})},
    )
    execution = SimpleNamespace(on_node=False, in_conda=False, forced=lambda: forced, trains=Tiny.training_rule.__eq__)
    graph = Graph(rules.get, config, execution)
    graph.task_being_read = "robots"
    results, given = Results(graph, config, {}), graph.data_from(lambda _: graph.data["robots"].source)
    for name, shown in zip(STAGES, SHOWN.values(), strict=True):
        graph.artifact(f"robots_{name}/{state['label'] if name == 'train' else 'only'}")
        params = SimpleNamespace(settings={"rate": state["rate"]} if name == "train" else {}, hints={})
        rules[f"robots_{name}"] = SimpleNamespace(input={"script": graph.script(name), "given": given}, params=params)
        given = graph.made_by(f"robots_{name}")
        results.show(shown, given, model=name == "train")
    return results


def _build(job, finished):
    if not job.done and job not in finished:
        finished.add(job)
        for maker in job.before:
            _build(maker, finished)
        if status := forked(lambda: build.build(job.spec(), os.getppid())):
            os._exit(status)


def run(state, target, forced=(), killed_at=None):
    for cached in (code.source, code.module_file, code._analyse, code._is_own_package):
        cached.cache_clear()
    launch.compile_from_source()
    results = _declared(state, [f"robots_{name}" for name in forced])
    targets = Targets(results)
    if killed_at is not None:
        die_at(killed_at)
    wanted, to_do = [results.all[f"robots_{target}"]], []
    for result in wanted:
        inputs = targets.inputs(result)(None)
        wanted += [other for other in results.all.values() if str(other.paths[0]) in inputs and other not in wanted]
        if not result.paths[0].exists() or any(p.endswith("marker") and not is_flagged(p, "ancient") for p in inputs):
            to_do.append(result)
    if to_do:
        list(targets.withdraw_stale())
        finished = set()
        for result in reversed(to_do):
            _build(results.job(result), finished)
            copies, shown = typed_json.decode(results.spec(result), tuple[Copies, Shown])
            list(copies.publish(shown))
        list(targets.withdraw_superseded())


def tidy():
    list(clean(Path("results"), [], [], dry_run=False))
