"""Listeners come by a link, in Chromium and in Firefox, and their answers go to another origin."""

import json
import random
import re
import shutil
from urllib.parse import quote, unquote, urlencode

import h5py
import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from support import programs
from support.browser import ENGINES, Browser, wait_for
from support.listening import STORIES, build, read_rows, write_experiment
from support.server import Server

MARKUP = '=1+1;"<img src=x onerror=document.body.remove()>,\n@ü'
CONSENT = "You may stop at any time.\n\n<b>Age</b> > 18 & </script>"
DEBRIEF = "We study which words are heard."
TOPICS = {"farm": ["land", "sea"], "town": ["clothes", "medicine"]}
PLACES = ["The first", "The second", "The third"]
#: For each of the three noises that were just played, whether the ears differ.
EARS_DIFFER = """[0.5, 2, 3.5].map((s) => {
  const [left, right] = [0, 1].map((ear) => played.getChannelData(ear).subarray(s * played.sampleRate));
  return left.subarray(0, 1000).some((x, i) => x !== right[i]);
})"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("online")


@pytest.fixture(scope="module")
def servers(folder):
    """The site holds two experiments: `full` has every screen, and `bare` only the addresses."""
    with Server(folder) as site, Server(folder) as store:
        online = {f"{name}_url": f"{site.url}/{name}.html?who={{id}}" for name in ("completion", "declined")}
        online |= {"screened_out_url": "../screened_out.html", "post_url": f"{store.url}/answers"}
        for name in ("completion", "declined", "screened_out"):
            (folder / f"{name}.html").write_text(name)
        path = write_experiment(folder, protocols="once", online=online)
        build(path, folder / "bare")

        (folder / "consent.txt").write_text(CONSENT.replace("\n", "\r\n"), encoding="utf-16", newline="")
        (folder / "debrief.txt").write_text(DEBRIEF)
        experiment = json.loads(path.read_text()) | {
            "consent": "consent.txt",
            "debrief": "debrief.txt",
            "calibration": "noise",
            "headphone_check": {"pass_mark": 5, "required": True},
            "follow": "alternating",
            "tmr_db": 3,
        }
        for name, stimulus in experiment["stimuli"].items():
            for story, topic in zip(stimulus["stories"], TOPICS[name], strict=True):
                story["topic"] = topic
        path.write_text(json.dumps(experiment))
        build(path, folder / "full")
        build(path, folder / "lenient", settings={"headphone_check": "{attempts: 1}", "consent": "null"})
        yield site, store


@pytest.fixture
def store(servers):
    servers[1].status, servers[1].posts = 200, []
    return servers[1]


@pytest.fixture(scope="module", params=ENGINES)
def browser(request, tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp(request.param), request.param)
    yield browser
    browser.driver.quit()


@pytest.fixture
def visit(browser, servers):
    def visit(experiment, **parameters):
        browser.driver.get(f"{servers[0].url}/{experiment}/index.html?{urlencode(parameters)}")

    return visit


def check_headphones(browser, right):
    """Sets the volume, and makes one attempt with so many right answers."""
    browser.set_volume()
    browser.set_volume()
    for trial in range(6):
        browser.listen()
        differ = browser.value(EARS_DIFFER)
        assert sum(differ) == 1
        browser.choose(PLACES[differ.index(trial < right)])


def listen_and_tick(browser):
    """From the practice to the end. Gives the ticks of both parts, and the story that the page assigned."""
    chance, ticks = random.Random(1), []
    for _ in range(3):
        assigned = browser.text(".assigned")
        browser.listen()
        ticks.append({word for word in sorted(browser.choices()) if chance.random() < 0.5})
        browser.tick(ticks[-1])
        browser.press_button()
    browser.choose(browser.choices()[0])
    return ticks[1:], assigned


def wait_until(browser, delivery):
    wait_for(lambda: browser.value("document.querySelector('main').dataset.delivery") == delivery)


def wait_for_address(browser, ending):
    wait_for(lambda: browser.driver.current_url.endswith(ending))


def buttons(browser):
    return browser.value("[...document.querySelectorAll('main button:not([hidden])')].map(b => b.id)")


def rows_of(body, folder):
    (folder / "posted.csv").write_bytes(body)
    return read_rows(folder / "posted.csv")


def test_a_listener_comes_by_a_link_and_the_post_analyses_to_their_ticks(
    browser, visit, store, folder, tmp_path
):
    visit("full", PROLIFIC_PID="00123e45", STUDY_ID="6f1", SESSION_ID="7a2", listener=3)
    assert browser.value("document.querySelectorAll('main input').length") == 0
    browser.press_button()
    assert browser.text(".document") == CONSENT
    browser.press_button()
    check_headphones(browser, right=4)
    assert browser.screen() == "volume"
    assert not browser.value("document.querySelector('#failed').hidden")
    check_headphones(browser, right=5)
    ticks, assigned = listen_and_tick(browser)
    assert assigned.endswith("about: medicine")

    # The answers are safe before the debrief is read, and are not posted again.
    wait_until(browser, "sent")
    browser.driver.refresh()
    assert (browser.text(".document"), buttons(browser)) == (DEBRIEF, ["exit"])
    browser.press_button()
    wait_for_address(browser, "/completion.html?who=00123e45")
    ((_, body),) = store.posts

    lab = shutil.copytree(folder / "full", tmp_path / "lab")
    rows = rows_of(body, lab / "answers")
    same = {"listener": "id_00123e45", "number": "3", "protocol": "once", "presentation": "1", "plays": "1"}
    same |= {"headphones": "passed", "headphone_score": "5", "headphone_attempts": "2"}
    same |= {"prolific_study": "id_6f1", "prolific_session": "id_7a2"}
    assert all(same.items() <= row.items() and row["consented"] < row["time"] for row in rows)
    assert rows[0]["consented"].endswith("Z")
    parts = [("undirected", "farm", "", "3"), ("directed", "town", "2", "-3")]
    assert {(r["listening"], r["stimulus"], r["assigned"], r["tmr_db"]) for r in rows} == set(parts)
    planned = [row for row in read_rows(lab / "schedule.csv") if row["listener"] == "3"]
    assert [(r["listening"], r["stimulus"], r["assigned"]) for r in planned] == [p[:3] for p in parts]

    small = {"masking.grid": "{lc_db: -4, window_ms: 20, channels: 16}", "masking.permutations": 200}
    programs.run(lab / "masking.yaml", tmp_path / "out", settings=small)
    with h5py.File(tmp_path / "out/results.h5") as file:
        masking = file["masking"]
        assert list(masking["listener"].asstr()) == ["id_00123e45"]
        words = list(zip(masking["word_stimulus"].asstr(), masking["word"].asstr(), strict=True))
        for heard, (_, name, _, _), ticked in zip(masking["heard"], parts, ticks, strict=True):
            said = re.findall(r"\w+", " ".join(STORIES[name]).lower())
            expected = [(word in ticked) / said.count(word) if of == name else np.nan for of, word in words]
            np.testing.assert_array_equal(heard, expected)


def test_a_refused_post_loses_nothing_and_markup_stays_text(browser, visit, store, tmp_path):
    store.status = 500
    visit("bare", PROLIFIC_PID=MARKUP, STUDY_ID="-2+3")
    browser.press_button()
    assert browser.text("#place") == f"Listener {MARKUP}"
    assert browser.value("document.images.length") == 0
    browser.set_volume()
    ticks, _ = listen_and_tick(browser)
    wait_until(browser, "unsent")
    assert "status 500" in browser.text("main [role=alert]")
    assert buttons(browser) == ["send", "download"]

    # A redirect to a page that exists is no success. The second visit is as after the browser was closed.
    for store.status, problem in ((302, "a redirect"), (None, "No reply")):
        browser.driver.refresh()
        wait_until(browser, "unsent")
        assert problem in browser.text("main [role=alert]")
        browser.value("sessionStorage.clear()")
    browser.type(Keys.TAB, Keys.TAB, Keys.ENTER)
    saved = wait_for(lambda: [path for path in browser.downloads.glob("*.csv") if path.stat().st_size])[0]
    assert buttons(browser) == ["send", "download", "exit"]

    store.status = 204
    browser.driver.find_element("id", "send").click()
    wait_for_address(browser, "/completion.html?who=" + quote(MARKUP, safe="()"))
    assert {status for status, _ in store.posts} == {500, 302, None, 204}
    assert {body for _, body in store.posts} == {saved.read_bytes()}

    rows = read_rows(saved)
    assert [{r["word"] for r in rows if (r["part"], r["heard"]) == (part, "1")} for part in "12"] == ticks
    (cells,) = {(row["listener"], row["prolific_study"]) for row in rows}
    assert all(re.fullmatch(r"id_[\w%@.()-]+", cell) for cell in cells)
    assert [unquote(cell[3:]) for cell in cells] == [MARKUP, "-2+3"]


def test_a_faulty_link_asks_for_what_it_lacks(browser, visit):
    def fields():
        return browser.value("[...document.querySelectorAll('main input')].map(i => i.id)")

    for number in (0, 1_000_000, "2.5", "", MARKUP):
        visit("bare", PROLIFIC_PID="faulty", listener=number)
        assert fields() == ["listener"]
        assert f'"{number}"' in browser.text("main [role=alert]")
    assert browser.value("document.images.length") == 0
    for parameters in ({}, {"PROLIFIC_PID": ""}, {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}", "listener": 2}):
        visit("bare", **parameters)
        assert fields() == ["identifier"]
    browser.start(" typed ")
    browser.driver.refresh()
    assert (browser.screen(), browser.text("#place")) == ("volume", "Listener typed")

    # Another link in the same tab is another listener.
    visit("bare", listener=7)
    assert (browser.screen(), fields()) == ("start", [])
    browser.press_button()
    assert browser.text("#place") == "Listener 7"


def test_nothing_is_kept_of_a_listener_who_declines(browser, visit, store):
    visit("full", PROLIFIC_PID="unwilling")
    browser.press_button()
    browser.type(Keys.TAB, Keys.TAB, Keys.ENTER)
    assert browser.screen() == "declined"
    assert "unwilling" not in browser.value("JSON.stringify([localStorage, sessionStorage])")
    browser.press_button()
    wait_for_address(browser, "/declined.html?who=unwilling")
    assert store.posts == []


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_a_failed_check_turns_a_listener_away_only_if_it_is_required(browser, visit, store, folder):
    visit("full", PROLIFIC_PID="loudspeakers")
    browser.press_button()
    browser.press_button()
    for _ in range(2):
        check_headphones(browser, right=2)
    browser.driver.refresh()
    assert browser.screen() == "screened-out"
    browser.press_button()
    wait_for_address(browser, "/screened_out.html")
    assert store.posts == []

    visit("lenient", PROLIFIC_PID="loudspeakers")
    browser.press_button()
    check_headphones(browser, right=5)
    listen_and_tick(browser)
    wait_until(browser, "sent")
    rows = rows_of(store.posts[0][1], folder / "lenient/answers")
    assert {(r["headphones"], r["headphone_score"], r["headphone_attempts"]) for r in rows} == {
        ("failed", "5", "1")
    }
    done = programs.plan(folder / "lenient/masking.yaml", {}, "--check")
    assert done.stderr.count("listener id_loudspeakers failed the headphone check") == 1
