import re
import shutil
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from effortwise.app.audit.daily import daily
from effortwise.app.audit.priced import priced
from effortwise.app.audit.report import build_report, usable_config
from effortwise.app.audit.time_range import time_range
from effortwise.cli.audit_chart import chart
from effortwise.cli.audit_page import render
from effortwise.ledger.types import Spend, Thread
from effortwise.pricing.prices import Prices, Tokens

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")  # before PATH is emptied
MARKUP = '"><img src=probe.png><script>document.title="run"</script>'
MODELS = ("claude-opus-4-8", "claude-sonnet-4-6", "gpt-5.4")
TEXT_COLOURS = """() => [...document.querySelectorAll("main *")]
  .filter(one => one.checkVisibility() && [...one.childNodes].some(n => n.nodeType == 3 && n.data.trim()))
  .map(one => {
    let ground = one;
    while (getComputedStyle(ground).backgroundColor == "rgba(0, 0, 0, 0)") ground = ground.parentElement;
    const style = getComputedStyle(one);
    return [one instanceof SVGElement ? style.fill : style.color, getComputedStyle(ground).backgroundColor];
  })"""


def report_of(sessions, models=MODELS, name="Explore", days=3650):
    threads, spends = {}, []
    for at in range(sessions):
        job = {"agent": name, "work_class": "sweep", "parent_model": MODELS[0]}
        threads[at] = Thread(at, "claude", f"{name}{at}", f"/{name}", "agent", **job)
        day = str(date(2026, 6, 1) + timedelta(at % days))
        model, tokens = models[at % len(models)], Tokens(input=100_000)
        spends.append(
            Spend(at, day, day, 0, model, None, None, False, False, 1, 1, 0, tokens, (0, 0), (0, 0))
        )
    history = SimpleNamespace(threads=threads, spends=spends, warnings=[], skipped_note=None)
    config = usable_config(".")
    report = build_report(history, config, time_range(None, None, "UTC"), all_views=True)
    return report | {"daily": daily(priced(spends, threads, Prices(config.prices)))}


@pytest.fixture
def page(monkeypatch):
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    monkeypatch.delenv("TMPDIR")  # too long a path for the socket that Chromium keeps there
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser.new_page()
        browser.close()


def show(page, project, report):
    path = project / "audit.html"
    path.write_text(render(report), encoding="utf-8")
    page.goto(path.as_uri())
    return path.as_uri()


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_both_schemes_are_readable_on_a_phone_and_a_desktop(page, project):
    show(page, project, report_of(20, (*MODELS, "mystery"), "long-name-" * 20))
    for scheme in ("light", "dark"):
        for width in (340, 1280):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            colours = page.evaluate(TEXT_COLOURS)
            assert min(map(contrast, colours)) >= 4.5
            assert {luminance(ground) > 0.5 for _, ground in colours} == {scheme == "light"}
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator(".chart rect.opus").first.bounding_box()["height"] > 50


def test_markup_in_names_stays_text_and_no_request_leaves(page, project):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    address = show(page, project, report_of(4, (*MODELS, MARKUP), MARKUP + "\ud83d"))
    assert MARKUP in page.inner_text("main")
    assert page.locator("img, script").count() == 0
    assert (requests, complaints, page.title()) == ([address], [], "effortwise audit")


def test_ten_years_of_sessions_make_a_small_page():
    html = render(report_of(3650))
    assert len(html) < 120_000
    assert "Spend per month" in html
    assert "3,642 more" in html


@pytest.mark.parametrize("days, period", [(1, "day"), (190, "day"), (191, "week"), (1400, "month")])
def test_the_chart_keeps_every_dollar(days, period):
    keys = [str(date(2026, 1, 1) + timedelta(at)) for at in range(days)]
    models = dict.fromkeys((*MODELS, "zai/glm-5", "kimi-k2", "o3"), 1.0)
    drawn = chart([{"key": key, "usd": 6, "unpriced_calls": 0} for key in keys], dict.fromkeys(keys, models))
    assert drawn.period == period
    assert [series.name for series in drawn.legend] == ["opus", "sonnet", "gpt", "glm", "other"]
    assert sum(series.usd for column in drawn.columns for series, _ in column.segments) == 6 * days
    assert max(column.usd for column in drawn.columns) <= drawn.ticks[-1]


def test_an_unknown_cost_is_never_zero():
    html = render(report_of(12, ["mystery"]))
    assert "An unknown cost" in html
    assert "$0.00" not in html
    assert "No calls in this range" in render(report_of(0))


def test_an_increase_is_shown_as_one():
    report = report_of(3)
    report["what_if"]["profiles"][0] |= {"change_usd": 2.0, "change_share": 0.25}
    assert '<b class="worse">+$2.00 (+25.0%)</b>' in render(report)
