import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from gridmedal.cuties.stages import ablation, section
from scratch import Scratch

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
        text = page.inner_text("body")
    score = json.loads((reported / "results/robots/holdout.json").read_bytes())["score"]
    assert f"{score:.1f} % right" in text and ODD_NAME in text and "real: better" in text
    assert "published" not in text


def test_one_task_alone(reported):
    page = (reported / "results/cuties/report.html").read_text()
    assert "Terminal Cuties" in page and "Robot Chasing" not in page


def test_the_tables(reported):
    cuties, robots = ((reported / f"results/{task}/ablation.md").read_text() for task in ("cuties", "robots"))
    assert [line.split(" | ")[0] for line in cuties.splitlines()[-3:]] == ["| true labels", "| fast", "| rgb"]
    assert "| recipe | holdout, by room | holdout, random | leaderboard B |" in robots and "**simulated**" in robots
    audit = (reported / "results/robots/audit.md").read_text()
    assert "the fullest room has 2" in audit and "28,293" in audit and "the best possible" in audit


def test_published_figures_appear_beside_official_data(reported, tmp_path):
    cache = reported / "results/cache"
    (made,) = (record for name, record in reported.records().items() if name.startswith("cuties_section/"))
    folders = {name: cache / facts["identity"] for name, facts in made["inputs"].items()}
    scores, models = ([folders[f"{name}[{n}]"] for n in range(2)] for name in ("scores", "models"))
    recipes = ["fast", "reference"]
    section.run(tmp_path, scores, models, folders["predictions"], reported / "own/pets", recipes, "official", 0.5, 0)
    ablation.run(tmp_path, scores, recipes, "official")
    assert "<td>0.903</td>" in (tmp_path / "section.json").read_text()
    assert "0.197 / 0.903" in (tmp_path / "ablation.md").read_text()


def test_snakemakes_own_report(reported, tmp_path):
    reported.copy(tmp_path / "copy").snakemake("results/robots/audit.md", "--report", str(tmp_path / "own.html"))
    assert "audit.md" in (tmp_path / "own.html").read_text()
