"""Listeners go through the page in a real browser, and their downloads through `cocktail run`."""

import json
import random
import re
import shutil
from collections import Counter

import h5py
import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from support import programs
from support.browser import Browser
from support.listening import STORIES, build, read_rows, read_wav, write_experiment

TITLE = '</script><img src=x onerror="document.body.remove()"> & <!--'
TOPICS = {"farm": ["<b>land</b>", "sea"], "town": ["clothes", "médecine"]}
ODD_FOILS = ['=sum("a")+1', "x</script><i>y", "señor"]
SMALL = {"masking.grid": "{lc_db: [-10, -4], window_ms: 20, channels: 16}", "masking.permutations": 200}
#: As (listening, stimulus, presentation), for listeners 1 to 4.
SCHEDULE = [
    [
        (listening, name, n)
        for listening, name in zip(("undirected", "directed"), names, strict=True)
        for n in heard
    ]
    for heard in ((1, 2, 3), (2,))
    for names in (("farm", "town"), ("town", "farm"))
]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    path = write_experiment(folder, title=TITLE)
    experiment = json.loads(path.read_text())
    experiment["stimuli"]["farm"]["foils"][:3] = ODD_FOILS
    for name, stimulus in experiment["stimuli"].items():
        for story, topic in zip(stimulus["stories"], TOPICS[name], strict=True):
            story["topic"] = topic
    path.write_text(json.dumps(experiment))
    build(path, folder / "lab")
    return folder / "lab"


@pytest.fixture(scope="module")
def browser(lab):
    browser = Browser(lab.parent)
    # The page is copied, to show that it needs nothing beside it.
    browser.driver.get(shutil.copy(lab / "index.html", lab.parent / "alone.html").as_uri())
    yield browser
    errors = browser.driver.get_log("browser")
    browser.driver.quit()
    assert errors == []


def practise(browser, listener):
    if browser.screen() != "start":
        browser.change_listener()
    browser.start(listener)
    browser.set_volume()
    browser.listen()
    browser.tick({"piano"})
    browser.press_button()


@pytest.fixture(scope="module")
def sheets(lab, browser):
    """What listeners 1 to 4 did: (listener, listening, stimulus, presentation) -> (order, ticks, story)."""
    done, chance = {}, random.Random(1)
    for listener, session in enumerate(SCHEDULE, start=1):
        practise(browser, listener)
        for listening, name, presentation in session:
            assert ("follow it" in browser.text(".instruction")) == (listening == "directed")
            for _ in range(1 if listener <= 2 else 2):
                browser.listen()
            order = browser.choices()
            ticks = {word for word in order if chance.random() < 0.5}
            browser.tick(ticks)
            browser.press_button()
            story = chance.choice([1, 2]) if listening == "directed" else ""
            if story:
                browser.choose(TOPICS[name][story - 1])
            done[listener, listening, name, presentation] = order, ticks, story
            if presentation == 2 and listener % 2:
                browser.driver.refresh()
        assert browser.screen() == "done"
        shutil.copy(browser.download(f"listener-{listener}.csv"), lab / "answers")
    return done


def test_the_results_hold_exactly_the_ticks(lab, sheets, tmp_path):
    done = programs.run(lab / "masking.yaml", tmp_path, settings=SMALL)
    assert "answered" not in done.stderr
    ticks = Counter(
        (listening, name, word) for (_, listening, name, _), sheet in sheets.items() for word in sheet[1]
    )
    with h5py.File(tmp_path / "results.h5") as file:
        masking = file["masking"]
        words = list(zip(masking["word_stimulus"].asstr(), masking["word"].asstr(), strict=True))
        assert len(words) == 16
        occurrences = [
            re.findall(r"\w+", " ".join(STORIES[name]).lower()).count(word) for name, word in words
        ]
        expected = [[ticks[listening, *word] for word in words] for listening in masking["listening"].asstr()]
        np.testing.assert_array_equal(masking["heard"], np.divide(expected, occurrences))
        assert np.all((masking["p_value"][...] > 0) & (masking["p_value"][...] <= 1))
        assert masking.attrs["synthetic_voices"] == 1


def test_the_answers_record_the_schedule_and_the_order(lab, sheets):
    rows = [row for path in sorted((lab / "answers").iterdir()) for row in read_rows(path)]
    columns = ("listener", "listening", "stimulus", "presentation", "word", "heard", "attended", "position")
    assert [tuple(row[column] for column in columns) for row in rows] == [
        tuple(map(str, (*key, word, int(word in ticks), story, position)))
        for key, (order, ticks, story) in sheets.items()
        for position, word in enumerate(order, start=1)
    ]
    assert {(row["tmr_db"], row["assigned"], row["headphones"], row["consented"]) for row in rows} == {
        ("0", "", "", "")
    }
    planned = [row for row in read_rows(lab / "schedule.csv") if int(row["listener"]) <= 4]
    assert {tuple(row[column] for column in planned[0]) for row in rows} == {
        tuple(r.values()) for r in planned
    }
    assert {(row["protocol"], row["plays"]) for row in rows} == {("three_times", "1"), ("twice", "2")}
    assert len({tuple(order) for order, _, _ in sheets.values()}) == len(sheets)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text, "too, so remove the copy"),
        (lambda text: text.replace("\n1,", "\n9,"), "handed in twice"),
        (lambda text: re.sub(r",s\w{16},", f",s{16 * '0'},", text), "if two people had this number"),
        (lambda text: re.sub(r",x\w{12},", ",x0,", text), "answers are to the experiment x0"),
    ],
)
def test_answers_that_do_not_belong_are_caught(lab, sheets, tmp_path, change, message):
    answers = shutil.copytree(lab / "answers", tmp_path / "answers")
    (answers / "other.csv").write_text(change((answers / "listener-1.csv").read_text()))
    done = programs.run(
        lab / "masking.yaml", tmp_path / "out", status=2, settings={"masking.responses": answers}
    )
    assert message in done.stderr
    assert "other.csv" in done.stderr


def test_a_copy_without_its_session_is_refused(lab, sheets, tmp_path):
    answers = shutil.copytree(lab / "answers", tmp_path / "answers")
    copy = re.sub(r",s\w{16},", ",,", (answers / "listener-1.csv").read_text())
    (answers / "other.csv").write_text(copy.replace("\n1,", "\n9,"))
    done = programs.run(
        lab / "masking.yaml", tmp_path / "out", settings=SMALL | {"masking.responses": answers}, status=2
    )
    assert "listeners 1 and 9 have exactly the same ticks" in done.stderr


def test_users_words_stay_text(lab, browser, sheets):
    assert browser.text("#title") == browser.driver.title == TITLE
    assert {'sum("a")+1', "x</script><i>y", "señor"} <= set(sheets[1, "undirected", "farm", 1][0])
    cells = {cell for row in read_rows(lab / "answers/listener-1.csv") for cell in row.values()}
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_a_reload_loses_nothing_and_skips_nothing(lab, browser):
    practise(browser, 5)
    browser.value("window.unhurried = true")
    browser.press_button()
    browser.type(Keys.END, Keys.RIGHT, Keys.ENTER, Keys.SPACE)
    assert browser.value("document.querySelectorAll('audio, main input, main button:enabled').length") == 0
    rate_hz, mixture = read_wav(lab / "stimuli/farm/mixture.wav")
    assert browser.value("played.sampleRate") == rate_hz
    np.testing.assert_allclose(browser.value("[...played.getChannelData(0)]"), mixture, rtol=0, atol=2**-16)

    browser.driver.refresh()
    assert browser.text("h1") == "Part 1: hearing 1 of 3"
    browser.listen()
    order = browser.choices()
    browser.tick(order[1:4])
    browser.driver.refresh()
    assert (browser.choices(), browser.choices(":checked")) == (order, order[1:4])

    # As if the browser had been closed.
    browser.value("sessionStorage.clear()")
    browser.driver.refresh()
    browser.start(5)
    assert browser.screen() == "resume"
    browser.press_button()
    browser.tick(())
    browser.press_button()
    browser.type(Keys.TAB, Keys.TAB, Keys.ENTER)
    rows = read_rows(browser.download("listener-5-unfinished.csv"))
    assert [row["word"] for row in rows if row["heard"] == "1"] == order[1:4]
    assert {row["plays"] for row in rows} == {"2"}

    # With nothing stored, the same listener gets the same order.
    browser.value("localStorage.clear()")
    browser.driver.refresh()
    practise(browser, 5)
    browser.listen()
    assert browser.choices() == order


def test_the_page_holds_no_answer_key(lab):
    page = (lab / "index.html").read_text()
    design = json.loads(re.search(r'id="design">(.*?)</script>', page)[1])
    for stimulus in design["stimuli"]:
        key = read_rows(lab / "stimuli" / stimulus["name"] / "checklist.csv")
        words = sorted(row["word"] for row in key)
        assert stimulus == {"name": stimulus["name"], "topics": TOPICS[stimulus["name"]], "words": words}
    assert re.findall(r'id="sound-(\w+)"', page) == ["volume", "practice", "0", "1"]
    assert "default-src 'none'" in page
    assert "connect-src" not in page
    prose = re.sub(r'id="sound-.*', "", page)
    listed = Counter(word for stimulus in design["stimuli"] for word in stimulus["words"])
    for word in ("farmer", "barley", "sailor", "island", "velvet", "clinic", "stable"):
        assert prose.count(word) == listed[word]
