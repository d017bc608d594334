# Robot Chasing. A rule's `script` is called with its other inputs and its `settings`, by their names.
from gridmedal.robots.data.layout import FOLDERS, TEST_SPLITS, score_name

robots = settings.tasks["robots"]  # robots/task.py
robot_files = graph.data["robots"]  # The JSON files are the user's, or the first rule simulates them.

PARSED = ("robots_snapshots", "robots_missions")
BASE = (*PARSED, "robots_subgoals")
TABLES = (*BASE, "robots_features")
# The holdouts `grouped` and `random` are rows of the split `train`.
rows = lambda w: w.split if w.split in FOLDERS else "train"
fold = lambda w: Variant.parse(w.recipe).fold_label
groups = lambda w: robots.groups(w.recipe)
model_code = lambda w: robots.model_modules(w.recipe)


use rule stage as robots_practice with:
    """Simulate robots."""
    input:
        script=script("robots.stages.practice"),
    output:
        artifact("robots_practice/simulated"),
    log:
        log_of(),
    params:
        settings={"simulation": robots.practice.model_dump()},


use rule stage as robots_snapshots with:
    """Read and check a split's snapshots."""
    input:
        script=script("robots.stages.snapshots"),
        observations=data_from(lambda w: robot_files.observations(w.split)),
    output:
        artifact("robots_snapshots/{split}"),
    log:
        log_of(),


use rule stage as robots_missions with:
    """Parse the missions."""
    input:
        script=script("robots.stages.missions"),
        snapshots=made_by("robots_snapshots"),
        observations=data_from(lambda w: robot_files.observations(w.split)),
    output:
        artifact("robots_missions/{split}"),
    log:
        log_of(),


use rule stage as robots_labels with:
    """Read and check a split's labels."""
    input:
        script=script("robots.stages.labels"),
        snapshots=made_by("robots_snapshots"),
        answers=data_from(lambda w: robot_files.answers(w.split)),
    output:
        artifact("robots_labels/{split}"),
    log:
        log_of(),


use rule stage as robots_subgoals with:
    """Work out each robot's sub-goal, and the way there."""
    input:
        script=script("robots.stages.subgoals"),
        parsed=made_by(*PARSED),
    output:
        artifact("robots_subgoals/{split}"),
    log:
        log_of(),


use rule stage as robots_features with:
    """Compute one group of features."""
    input:
        script=script("robots.stages.features", lambda w: robots.group_module(w.group)),
        base=made_by(*BASE),
    output:
        artifact("robots_features/{split,[a-z]+}_{group}"),
    log:
        log_of(),
    params:
        settings=lambda w: {"group": w.group},


use rule stage as robots_split with:
    """Choose the holdouts, or one fold."""
    input:
        script=script("robots.stages.split"),
        parsed=made_by(*PARSED, split="train"),
    output:
        artifact("robots_split/{fold}"),
    log:
        log_of(),
    params:
        settings=lambda w: {"fold": fold_of_label(w.fold)},


use rule stage as robots_train with:
    """Fit one model: on all training rows, or without a holdout, which it then predicts."""
    input:
        script=script("robots.stages.train", model_code),
        tables=made_by(*TABLES, split="train", group=groups),
        labels=made_by("robots_labels", split="train"),
        split=made_by("robots_split", fold=fold, when=lambda w: w.holdout != "all"),
        tests_checked=after("robots_missions", split=lambda w: robot_files.test_splits()),
        labels_checked=after("robots_labels", split=lambda w: robot_files.test_splits(labelled=True)),
    output:
        artifact("robots_train/{recipe}_{holdout}"),
    log:
        log_of(),
    priority: 1  # Long jobs first, so that none is left to run alone at the end.
    threads: shared_cores
    resources:
        **needs(mem_mb=8000, runtime=120, gpu=True),
    params:
        settings=lambda w: {
            "recipe": robots.recipe_settings(w.recipe),
            "holdout": None if w.holdout == "all" else w.holdout,
        },


use rule stage as robots_model with:
    """Note on the model of all rows what data it learnt from."""
    input:
        script=script("robots.stages.model"),
        trained=made_by("robots_train", holdout="all"),
    output:
        artifact("robots_model/{recipe}"),
    log:
        log_of(),
    params:
        settings=lambda w: {"data": robot_files.kind()},


use rule stage as robots_predict with:
    """Predict a test split."""
    input:
        script=script("robots.stages.predict", model_code),
        tables=made_by(*TABLES, group=groups),
        model=made_by("robots_train", holdout="all"),
    output:
        artifact("robots_predict/{recipe}_{split}"),
    log:
        log_of(),


use rule stage as robots_score with:
    """Score a test split or a holdout."""
    input:
        script=script("robots.stages.score"),
        predictions=graph.jobs_named(lambda w: robots.predicting_job(w.recipe, w.split)),
        base=made_by(*BASE, split=rows),
        labels=made_by("robots_labels", split=rows),
        marker=data_from(lambda w: robot_files.marker()),
    output:
        artifact("robots_score/{recipe}_{split}"),
    log:
        log_of(),
    params:
        settings=lambda w: {"name": score_name(w.split), "data": robot_files.kind(), "recipe": w.recipe},


use rule stage as robots_table with:
    """Join a recipe's features into one table, for people."""
    input:
        script=script("robots.stages.table"),
        tables=made_by(*TABLES, group=groups),
        labels=made_by("robots_labels", when=lambda w: w.split == "train"),
        split=made_by("robots_split", fold=fold, when=lambda w: w.split == "train"),
    output:
        artifact("robots_table/{recipe}_{split}"),
    log:
        log_of(),


use rule stage as robots_notebook with:
    """Write the contest's notebook from the code of a recipe, and try it out."""
    input:
        script=script("robots.stages.notebook", model_code, lambda w: [*map(robots.group_module, groups(w))]),
    output:
        artifact("robots_notebook/{recipe}"),
    log:
        log_of(),
    threads: all_cores
    params:
        settings=lambda w: {
            "name": w.recipe,
            "recipe": robots.recipe_settings(w.recipe),
            "modules": robots.notebook_modules(w.recipe),
        },


use rule stage as robots_rehearsal with:
    """Run the notebook as the contest does, and score what it writes."""
    input:
        script=script("robots.stages.rehearsal"),
        notebook=made_by("robots_notebook"),
        train=data_from(lambda w: robot_files.observations("train")),
        train_labels=data_from(lambda w: robot_files.answers("train")),
        test=data_from(lambda w: robot_files.observations(w.split)),
        parsed=made_by(*PARSED),
        labels=made_by("robots_labels", when=lambda w: w.split in robot_files.test_splits(labelled=True)),
    output:
        artifact("robots_rehearsal/{recipe}_{split}"),
    log:
        log_of(),
    threads: all_cores
    params:
        settings=lambda w: {"name": score_name(w.split), "data": robot_files.kind(), "recipe": w.recipe},


use rule stage as robots_ablation with:
    """Set the chosen recipes side by side."""
    input:
        script=script("robots.stages.ablation"),
        scores=made_by(
            "robots_score",
            recipe=robots.shown_recipes(),
            split=lambda w: ["grouped", "random", *robot_files.test_splits(labelled=True)],
        ),
    output:
        artifact("robots_ablation/scores"),
    log:
        log_of(),


use rule stage as robots_audit with:
    """Set the training rows' statistics beside the official ones."""
    input:
        script=script("robots.stages.audit"),
        base=made_by(*BASE, split="train"),
        labels=made_by("robots_labels", split="train"),
        marker=data_from(lambda w: robot_files.marker()),
    output:
        artifact("robots_audit/train"),
    log:
        log_of(),
    params:
        settings=lambda w: {"data": robot_files.kind()},


use rule stage as robots_section with:
    """Write the Robot Chasing part of the report."""
    input:
        script=script("robots.stages.section"),
        scores=made_by(
            "robots_score",
            recipe=robots.shown_recipes(),
            split=lambda w: ["grouped", "random", *robot_files.test_splits(labelled=True)],
        ),
        seeds=made_by(
            "robots_score", recipe=lambda w: robots.variants_of_shown_recipes(settings.report_seeds), split="grouped"
        ),
        models=made_by("robots_train", recipe=robots.shown_recipes(), holdout="grouped"),
        base=made_by(*BASE, split="train"),
    output:
        artifact("robots_section/report"),
    log:
        log_of(),
    params:
        settings=lambda w: {"recipes": robots.seeds_of_shown_recipes(settings.report_seeds)},


use rule download as download_robots with:
    """Fetch the official Robot Chasing data into data/robots."""
    log:
        f"{settings.results}/logs/download_robots.log",
    params:
        arguments=["gridmedal.robots.data.download", "data/robots"],


# What results/robots/ shows.
chosen = robots.recipe
show("robots/holdout.json", made_by("robots_score", recipe=chosen, split="grouped"))
show("robots/random_holdout.json", made_by("robots_score", recipe=chosen, split="random"))
for split in TEST_SPLITS:
    show(f"robots/{score_name(split)}.json", made_by("robots_score", recipe=chosen, split=split))
    predictions = made_by("robots_predict", recipe=chosen, split=split)
    show(f"robots/predictions_{split}.json", predictions, file="predictions.json", hand_in=True)
for split, name in FOLDERS.items():
    table = made_by("robots_table", recipe=chosen, split=split)
    show(f"robots/features/{name}.parquet", table, f"features_{split}", file="features.parquet")
show("robots/model.safetensors", made_by("robots_model", recipe=chosen), model=True)
show("robots/solution.ipynb", made_by("robots_notebook", recipe=chosen), hand_in=True, for_any_data=True)
show("robots/rehearsal.json", made_by("robots_rehearsal", recipe=chosen, split=lambda w: robot_files.last_test_split()))
show("robots/ablation.md", made_by("robots_ablation"))
show("robots/audit.md", made_by("robots_audit"))
