# Terminal Cuties. A rule's `script` is called with its other inputs and its `settings`, by their names.

cuties = settings.tasks["cuties"]  # cuties/task.py
pets = graph.data["cuties"]  # The zip is the user's, or one of the first two rules draws it.

fold = lambda w: Variant.parse(w.recipe).fold_label
colour = lambda w: cuties.colour(w.recipe)


use rule stage as cuties_practice with:
    """Draw made-up pets as a zip in the contest's format."""
    input:
        script=script("cuties.stages.practice"),
    output:
        artifact("cuties_practice/pets"),
    log:
        log_of(),
    threads: all_cores
    params:
        settings=cuties.practice.model_dump(),


use rule stage as cuties_replica with:
    """Draw Oxford's photos as a zip in the contest's format."""
    input:
        script=script("cuties.stages.replica"),
        pets=data_from(lambda w: pets.photos()),
    output:
        artifact("cuties_replica/pets"),
    log:
        log_of(),
    threads: all_cores
    resources:
        **needs(mem_mb=4000, runtime=60),


use rule stage as cuties_check with:
    """Refuse a damaged zip before anything is trained."""
    input:
        script=script("cuties.stages.check"),
        archive=data_from(lambda w: pets.part("train")),
        test=data_from(lambda w: pets.part("test")),
        test_masks=data_from(lambda w: pets.part("test_masks") if pets.has("test_masks") else None),
    output:
        artifact("cuties_check/archive"),
    log:
        log_of(),
    threads: all_cores


use rule stage as cuties_features with:
    """Turn renders into shards of glyph features and targets."""
    input:
        script=script("cuties.stages.features"),
        archive=data_from(lambda w: pets.part(w.part)),
        checked=after("cuties_check"),
    output:
        artifact("cuties_features/{part,train|test}{colour,|_brightest}", colour=""),
    log:
        log_of(),
    threads: all_cores
    resources:
        **needs(mem_mb=4000, runtime=60),
    params:
        settings=lambda w: {"part": w.part, "ink_colour": w.colour.lstrip("_") or "mean"},


use rule stage as cuties_split with:
    """Choose the holdout, or one fold."""
    input:
        script=script("cuties.stages.split"),
        features=made_by("cuties_features", part="train"),
    output:
        artifact("cuties_split/{fold,[a-z0-9]+}{colour,|_brightest}", colour=""),
    log:
        log_of(),
    params:
        settings=lambda w: {"fold": fold_of_label(w.fold)},


use rule stage as cuties_train with:
    """Train one net."""
    input:
        script=script("cuties.stages.train", lambda w: cuties.net_module(w.recipe)),
        features=made_by("cuties_features", part="train", colour=colour),
        split=made_by("cuties_split", fold=fold, colour=colour),
        checked=after("cuties_check"),
    output:
        artifact("cuties_train/{recipe}"),
    log:
        log_of(),
    priority: 1  # Long jobs first, so that none is left to run alone at the end.
    threads: shared_cores
    resources:
        **needs(mem_mb=8000, runtime=480, gpu=True),
    params:
        python=execution.python_keeping_memory,
        settings=lambda w: {"training": cuties.training(w.recipe), "all_images": Variant.parse(w.recipe).all_examples},
        hints=lambda w: {"speed_ups": cuties.speed_ups(w.recipe)},


use rule stage as cuties_model with:
    """Put a recipe's nets, and how they predict, into one file."""
    input:
        script=script("cuties.stages.model"),
        members=made_by("cuties_train", recipe=lambda w: cuties.members(w.recipe, for_the_submission=True)),
    output:
        artifact("cuties_model/{recipe}"),
    log:
        log_of(),
    params:
        settings=lambda w: {**cuties.views(w.recipe), **cuties.decision(w.recipe), "data": pets.kind()},


use rule stage as cuties_predict with:
    """Give each cell of the holdout or the test images its probability of being pet."""
    input:
        script=script("cuties.stages.predict", lambda w: cuties.net_module(w.recipe)),
        members=made_by("cuties_train", recipe=lambda w: cuties.members(w.recipe, for_the_submission=w.part == "test")),
        features=made_by("cuties_features", part=lambda w: "test" if w.part == "test" else "train", colour=colour),
        split=made_by("cuties_split", fold=fold, colour=colour, when=lambda w: w.part == "holdout"),
    output:
        artifact("cuties_predict/{recipe}_{part}"),
    log:
        log_of(),
    threads: shared_cores
    params:
        settings=lambda w: cuties.views(w.recipe),


use rule stage as cuties_score_holdout with:
    """Score the holdout."""
    input:
        script=script("cuties.stages.score_holdout"),
        predictions=made_by("cuties_predict", part="holdout"),
        features=made_by("cuties_features", part="train", colour=colour),
    output:
        artifact("cuties_score_holdout/{recipe}"),
    log:
        log_of(),
    params:
        settings=lambda w: {**cuties.decision(w.recipe), "data": pets.kind(), "recipe": w.recipe},


use rule stage as cuties_submission with:
    """Write the Kaggle file."""
    input:
        script=script("cuties.stages.submission"),
        predictions=made_by("cuties_predict", part="test"),
        archive=data_from(lambda w: pets.part("test")),
    output:
        artifact("cuties_submission/{recipe}"),
    log:
        log_of(),
    threads: all_cores
    params:
        settings=lambda w: cuties.decision(w.recipe),


use rule stage as cuties_score_test with:
    """Score the Kaggle file, where the test masks are there."""
    input:
        script=script("cuties.stages.score_test"),
        submission=made_by("cuties_submission"),
        archive=data_from(lambda w: pets.part("test_masks")),
    output:
        artifact("cuties_score_test/{recipe}"),
    log:
        log_of(),
    threads: all_cores
    params:
        settings=lambda w: {"data": pets.kind(), "recipe": w.recipe},


use rule stage as cuties_shards with:
    """Gather one part's shards, with an index that marks the holdout."""
    input:
        script=script("cuties.stages.shards"),
        features=made_by("cuties_features"),
        split=made_by("cuties_split", fold="train", when=lambda w: w.part == "train"),
    output:
        artifact("cuties_shards/{part,train|test}{colour,|_brightest}", colour=cuties.colour(cuties.recipe)),
    log:
        log_of(),


use rule stage as cuties_ablation with:
    """Set the chosen recipes side by side."""
    input:
        script=script("cuties.stages.ablation"),
        scores=made_by("cuties_score_holdout", recipe=cuties.shown_recipes()),
    output:
        artifact("cuties_ablation/holdout"),
    log:
        log_of(),
    params:
        settings=lambda w: {"recipes": cuties.shown_recipes(), "data": pets.kind()},


use rule stage as cuties_section with:
    """Write the Cuties part of the report."""
    input:
        script=script("cuties.stages.section"),
        scores=made_by("cuties_score_holdout", recipe=lambda w: cuties.variants_of_shown_recipes(settings.report_seeds)),
        models=made_by("cuties_train", recipe=lambda w: [cuties.members(name)[0] for name in cuties.shown_recipes()]),
        archive=data_from(lambda w: pets.part("train")),
    output:
        artifact("cuties_section/report"),
    log:
        log_of(),
    params:
        settings=lambda w: {"recipes": cuties.seeds_of_shown_recipes(settings.report_seeds), "data": pets.kind()},


use rule download as download_pets with:
    """Fetch Oxford-IIIT Pet into data/."""
    log:
        f"{settings.results}/logs/download_pets.log",
    params:
        arguments=lambda _: ["gridmedal.cuties.data.download", cuties.pets_url, "data"],


# What results/cuties/ shows.
chosen = cuties.recipe
show("cuties/holdout_dice.txt cuties/holdout_scores.parquet", made_by("cuties_score_holdout", recipe=chosen), "holdout")
show("cuties/test_dice.txt cuties/test_scores.parquet", made_by("cuties_score_test", recipe=chosen), "test")
show("cuties/submission.csv.gz", made_by("cuties_submission", recipe=chosen), hand_in=True)
show("cuties/model.safetensors", made_by("cuties_model", recipe=chosen), model=True)
show("cuties/features/train", made_by("cuties_shards", part="train"), "features_train", file=".")
show("cuties/features/test", made_by("cuties_shards", part="test"), "features_test", file=".")
show("cuties/ablation.md", made_by("cuties_ablation"))
