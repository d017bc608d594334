import json
import os

import numpy as np
import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

from gridmedal import api
from gridmedal.common import checkpoint, stored_model
from gridmedal.errors import UserError
from gridmedal.robots.data.recipe_check import checked
from gridmedal.robots.estimators import stored
from samples import room, table_of
from trainings import robot_model

HEAD = """
from sklearn import ensemble, linear_model, neighbors, neural_network, svm
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, SplineTransformer, StandardScaler
from sklearn.cluster import Birch
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.tree import DecisionTreeClassifier as Tree
from scipy.stats import randint

def halved(x):
    return x / 2
"""


@pytest.fixture
def fitted(own_file, followers, tmp_path):
    rows = json.loads((followers / "public/train/observations.json").read_bytes())[:400]
    labels = np.array(json.loads((followers / "public/train_answers.json").read_bytes())[:400], np.uint8)

    def fit(expression, **keys):
        name = own_file("my_model", f"{HEAD}\ndef estimator():\n    return {expression}\n")
        recipe, _ = checked("here", {"model": name, **keys})
        model = robot_model(tmp_path / str(keys), table_of(rows, recipe["features"]), labels, recipe)
        return model, api.act(rows, model).chances, labels

    return fit


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "expression",
    [
        "ensemble.HistGradientBoostingClassifier(max_iter=5, categorical_features=[0])",
        "ensemble.GradientBoostingClassifier(n_estimators=3)",
        "make_pipeline(FunctionTransformer(halved), StandardScaler(), svm.LinearSVC())",
        "neighbors.KNeighborsClassifier(1, algorithm='kd_tree')",
        "neural_network.MLPClassifier(max_iter=60)",
        "GridSearchCV(Tree(), {'max_depth': [6, 9]}, cv=2, scoring='f1_macro')",
        "make_pipeline(RandomizedSearchCV(Tree(), {'max_depth': randint(6, 9)}, n_iter=2, cv=2))",
        "make_pipeline(SplineTransformer(), Tree())",
        "ensemble.StackingClassifier([('a', Tree(max_depth=6)), ('b', Tree())], cv=2)",
    ],
)
def test_any_classifier_learns_and_is_stored(fitted, expression):
    _, chances, labels = fitted(expression)
    assert (chances.argmax(axis=1) == labels).mean() > 0.5


def test_seed_and_per_robot(fitted):
    forest = "make_pipeline(ensemble.RandomForestClassifier(3, random_state=7))"
    first, again, other, own = (
        fitted(forest, **keys)[1] for keys in ({}, {"seed": 0}, {"seed": 1}, {"per_robot": True})
    )
    assert (first == again).all() and (first != other).any() and (first != own).any()


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("linear_model.Ridge()", "Return a classifier"),
        ("None", "Return a scikit-learn classifier"),
    ],
)
def test_what_is_no_classifier(fitted, expression, message):
    with pytest.raises(UserError, match=message):
        fitted(expression)


@pytest.mark.parametrize("step", ["FunctionTransformer(lambda x: x)", "Birch()"])
def test_what_cannot_be_stored_is_refused_before_the_training(fitted, monkeypatch, step):
    monkeypatch.setattr(stored, "fit_estimators", lambda *_: pytest.fail("The training started."))
    with pytest.raises(UserError, match=r"cannot be stored.*`fit` and `predict`"):
        fitted(f"make_pipeline({step}, Tree())")


def test_a_model_file_cannot_bring_code(fitted):
    model, *_ = fitted("svm.LinearSVC()")
    header, arrays = stored_model.load(model, "robots")
    arrays["estimators"] = np.frombuffer(skops.io.dumps([FunctionTransformer(os.path.abspath)]), np.uint8)
    checkpoint.save(model.parent, "robots", header, arrays)
    with pytest.raises(UserError, match=r"holds \w+\.abspath.* not opened"):
        api.act([room("R")], model)
    checkpoint.save(model.parent, "robots", header | {"recipe": {"model": "this", "features": ["published"]}}, arrays)
    with pytest.raises(UserError, match=r"no workflow_scripts/this\.py"):
        api.act([room("R")], model)


def test_keys_are_checked_against_the_signature_or_the_class(own_file):
    with pytest.raises(UserError, match=r"plain\.py: estimator\(\) got an unexpected keyword argument 'tress'"):
        checked("here", {"model": own_file("plain", "def estimator(trees=1): ..."), "tress": 3})
    with pytest.raises(UserError, match=r"here\.iteration: unknown key; did you mean iterations"):
        checked("here", {"model": "trees", "iteration": 3})


def test_a_group_that_returns_the_wrong_shape_is_named(own_file):
    with pytest.raises(UserError, match=r"short\.py returns short\.x as int64 of the shape \(1,\).* each of the 2"):
        table_of([room("R"), room(".R")], [own_file("short", "def compute(table): return {'x': [1]}")])
