import json
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from gridmedal.cuties.stages import ablation, section
from gridmedal.engine.config_files import read_config
from scratch import HOLDOUT, Scratch

ODD_NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def reported(once, built):
    def make(folder):
        scratch = built.copy(folder / "project")
        for image in scratch.root.glob("own/pets/images/train_*"):
            image.rename(image.with_name(ODD_NAME + image.name))
        listing = scratch / "own/pets/train.csv"
        listing.write_text(listing.read_text().replace("images/", f"images/{ODD_NAME}"))
        shutil.rmtree(scratch / "own/robots/private/test_leaderboard_a")
        scratch.configure(
            cuties_data="own/pets", cuties_compare=["rgb"], cuties_recipes={"rgb": {"net": {"widths": [4, 4]}}},
            robots_data="own/robots", robots_recipe="ensemble", robots_compare=["always_up"],
        )  # fmt: skip
        targets = (
            "report.html cuties/report.html cuties/ablation.md robots/ablation.md robots/audit.md robots/holdout.json"
        )
        scratch.snakemake(*(f"results/{name}" for name in targets.split()))

    return Scratch(once("reported", make) / "project")


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_in_a_browser(reported, width):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    address, requests, problems = (reported / "results/report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": width, "height": 800}, offline=True
        )
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: problems.append(message.text))
        page.goto(address)
        assert [url for url in requests if not url.startswith("data:")] == [address] and not problems
        assert page.locator("header .data").all_inner_texts() == ["user-supplied data", "simulated data"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert [page.locator(part).count() for part in (".room", ".matrix", ".paired", ".graph")] == [6, 6, 2, 2]
        text, verdicts = page.inner_text("body"), page.locator(".paired td:nth-child(2)").all_inner_texts()
    score = json.loads((reported / "results/robots/holdout.json").read_bytes())["score"]
    assert (
        f"{score:.1f} % right" in text and ODD_NAME in text and "report_seeds=3" in text and verdicts == ["unclear"] * 2
    )
    assert "published" not in text


def test_with_several_seeds_the_report_gives_a_verdict(scratch):
    scratch.configure(robots_data="own/robots", robots_compare=["always_up"], report_seeds=3)
    trained = {name for name in scratch.ran("results/robots/report.html") if "_train/" in name and "seed" in name}
    assert trained == {"robots_train/trees+seed1_grouped", "robots_train/trees+seed2_grouped"}
    page = (scratch / "results/robots/report.html").read_text()
    assert "<td>better</td>" in page and "<td>3 and 1</td>" in page and "report_seeds" not in page


def test_one_task_alone(reported):
    page = (reported / "results/cuties/report.html").read_text()
    score = [run["score"] for run in reported.json("runs", "cuties") if run["recipe"] == "fast"][-1]
    assert re.findall(r'class="score">(.*?)<', page) == [f"{score:.4f}"]


def cells(page, first):
    return next(line.strip("| ").split(" | ") for line in page.splitlines() if line.startswith(f"| {first}"))


def test_the_ablations_have_the_scores(reported):
    cuties, robots = ((reported / f"results/{task}/ablation.md").read_text() for task in ("cuties", "robots"))
    runs = {run["recipe"]: run["score"] for task in ("cuties", "robots") for run in reported.json("runs", task)}
    assert [cells(cuties, name)[2] for name in ("fast", "rgb")] == [f"{runs[name]:.4f}" for name in ("fast", "rgb")]
    assert cells(robots, "ensemble")[1].startswith(f"{runs['ensemble']:.1f} (")
    labels = np.array(json.loads((reported / "own/robots/private/test_leaderboard_b_answers.json").read_bytes()))
    assert cells(robots, "always_up")[3].startswith(f"{100 * (labels == 0).mean():.1f} (")


def test_the_audit_counts_the_rows(reported):
    audit, data = (reported / "results/robots/audit.md").read_text(), reported / "own/robots"
    labels = np.array(json.loads((data / "public/train_answers.json").read_bytes()))
    drops = [int(count.replace(",", "")) for count in cells(audit, "drops facing")[1].split(" / ")]
    assert sum(drops) == pytest.approx(60_000 * (labels == 5).mean(), abs=2)
    assert f"score {json.loads((data / 'gridmedal.json').read_bytes())['best_possible']['train']:.1f} on" in audit


def test_published_figures_appear_beside_official_data(reported, tmp_path):
    cache = reported / "results/cache"
    (made,) = (record for name, record in reported.records().items() if name.startswith("cuties_section/"))
    folders = {name: cache / facts["identity"] for name, facts in made["inputs"].items()}
    scores, models = ([folders[f"{name}[{n}]"] for n in range(2)] for name in ("scores", "models"))
    recipes = ["fast", "reference"]
    section.run(tmp_path, scores, models, reported / "own/pets", [(name, [0]) for name in recipes], "official")
    ablation.run(tmp_path, scores, recipes, "official")
    assert "<td>0.903</td>" in (tmp_path / "section.json").read_text()
    assert "0.197 / 0.903" in (tmp_path / "ablation.md").read_text()


def test_snakemakes_own_report(reported, tmp_path):
    reported.copy(tmp_path / "copy").snakemake("results/robots/audit.md", "--report", str(tmp_path / "own.html"))
    assert "audit.md" in (tmp_path / "own.html").read_text()


def test_the_demos_baseline_has_learnt_something(empty):
    demo = read_config(empty / "profiles/demo.yaml")
    empty.configure(**demo | {"results": "results", "cuties_recipe": demo["cuties_compare"][0]})
    empty.snakemake(HOLDOUT)
    assert float((empty / HOLDOUT).read_text().split()[0]) > 0.5
