"""The interactive page, in a real browser."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.explanation.made import (
    PROBABILITY,
    make,
    mixed_frame,
    random_values,
    three_classes,
)

MARKUP = "</script><b>$title</b>"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium")
    if program is None:
        pytest.skip("needs chromium on PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Open an explanation's page, and fail on any script error or further request."""
    page = browser.new_page(viewport={"width": 1400, "height": 1000}, offline=True)
    path = tmp_path / "page.html"
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("request", lambda request: requests.append(request.url))

    def show(explanation, **options):
        page.goto(explanation.to_html(path, **options).as_uri())
        page.wait_for_selector("#waterfall .ytick")
        return page

    yield show
    page.close()
    assert errors == []
    assert requests == [path.as_uri()]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def dot_centres(page):
    """Return the centres of the first swarm's dots, from left to right."""
    dots = page.locator("#beeswarm .trace").first.locator(".point").all()
    boxes = [dot.bounding_box() for dot in dots]
    return sorted((b["x"] + b["width"] / 2, b["y"] + b["height"] / 2) for b in boxes)


def test_a_click_shows_that_rows_waterfall_and_markup_stays_text(show):
    data = pd.DataFrame({MARKUP: list("abcde"), "n": np.nan}, index=list("vwxyz"))
    data.loc["y", MARKUP] = "<i>&"
    values = np.c_[[0.1, -0.1, 0.0, 0.3, 0.2], np.full(5, 0.05)]
    explanation = make(
        values, data, base=0.4, report=PROBABILITY, output_names=[MARKUP]
    )
    page = show(explanation, title=MARKUP)

    x, y = dot_centres(page)[-1]
    page.mouse.move(x, y)
    assert MARKUP in page.locator("#beeswarm .hovertext").text_content()
    page.mouse.click(x, y)
    page.wait_for_selector("#waterfall .annotation >> text=75.0%")
    assert page.locator("#row").input_value() == "y"
    steps = [f"{MARKUP} = <i>&", "n = missing"]
    assert texts(page, "#waterfall .ytick") == ["base value", *steps, "prediction"]
    assert texts(page, "#waterfall .annotation") == [
        "40.0%",
        "+30.0%",
        "+5.0%",
        "75.0%",
    ]
    assert (
        texts(page, "#beeswarm .ytick")
        == texts(page, "#features label")
        == [MARKUP, "n"]
    )
    assert texts(page, "h1") == [page.title()] == [MARKUP]
    assert f"probability of class {MARKUP}" in texts(page, "#report dd")


def test_feature_selector_and_zoom(show):
    frame = mixed_frame()
    page = show(make(random_values(*frame.shape), frame), max_rows=20)
    assert "a random 20 of 40" in texts(page, "#report dd")
    assert texts(page, "#beeswarm .ytick") == list(frame.columns[:10])
    page.get_by_label("word").uncheck()
    page.get_by_label("endless").check()
    page.wait_for_selector("#beeswarm .ytick >> text=endless")
    assert set(texts(page, "#beeswarm .ytick")) == set(frame.columns) - {"word"}

    span = "() => { const [a, b] = beeswarm.layout.xaxis.range; return b - a; }"
    before = page.evaluate(span)
    centres = dot_centres(page)
    x, y = (centres[0][0] + centres[-1][0]) / 2, centres[0][1]
    page.mouse.move(x - 60, y)
    page.mouse.down()
    page.mouse.move(x + 60, y, steps=4)
    page.mouse.up()
    page.wait_for_selector("#beeswarm .zoombox", state="detached")
    assert page.evaluate(span) < before / 3


def test_switching_output_and_row(show):
    explanation = three_classes()
    page = show(explanation)
    page.select_option("#output", "probability of class c")
    page.select_option("#row", "4")
    expected = f"{explanation.predictions[4, 2]:.1%}"
    page.wait_for_selector(f"#waterfall .annotation >> text={expected}")
    assert texts(page, "#waterfall .xtitle") == ["probability of class c"]
    assert page.locator("#waterfall .errorbar").count() == 4


def test_refusals_leave_the_file_alone(tmp_path):
    path = tmp_path / "page.html"
    path.write_text("kept")
    many = make(random_values(2, 2, 21), output_names=range(21))
    for explanation, options, message in [
        (many, {}, "Choose one with target"),
        (many, {"target": 0, "max_rows": 0}, "max_rows"),
        (many, {"target": 0, "max_features": 0}, "max_features"),
        (replace(many, values=many.values * np.inf), {"target": 0}, "infinite"),
    ]:
        with pytest.raises(ValueError, match=message):
            explanation.to_html(path, **options)
    assert path.read_text() == "kept"
