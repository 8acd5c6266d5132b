"""A listener at the page in headless Chromium or Firefox, with a keyboard and no network but loopback."""

import time

from selenium import webdriver
from selenium.webdriver.common.keys import Keys

from support.listening import debian_program

#: Sounds still play through the browser's audio graph to their end, but a hundred times as fast.
HURRY = """
window.plainStart ??= AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function () {
  window.played = this.buffer;
  this.playbackRate.value = window.unhurried ? 1 : 100;
  window.plainStart.call(this);
};
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "the page did not move on"
        time.sleep(0.02)
    return value


def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = debian_program("chromium")
    for flag in (
        "headless",
        "no-sandbox",
        "disable-dev-shm-usage",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    driver = webdriver.Chrome(options, webdriver.ChromeService(debian_program("chromedriver")))
    driver.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)}
    )
    return driver


def start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = debian_program("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    options.set_preference("media.cubeb.force_mock_context", True)  # It plays without a sound card.
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(debian_program("geckodriver")))


ENGINES = {"chromium": start_chromium, "firefox": start_firefox}


class Browser:
    def __init__(self, folder, engine="chromium"):
        self.downloads = folder / "downloads"
        self.downloads.mkdir()
        self.driver = ENGINES[engine](self.downloads)

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def screen(self):
        return self.value("document.querySelector('main').dataset.screen")

    def text(self, selector):
        return self.value(f"document.querySelector('{selector}').textContent")

    def choices(self, which="input"):
        return self.value(
            f"[...document.querySelectorAll('fieldset {which}')].map(i => i.parentNode.textContent)"
        )

    def type(self, *keys):
        self.driver.switch_to.active_element.send_keys("".join(keys))

    def press_button(self):
        self.type(Keys.TAB, Keys.ENTER)

    def start(self, listener):
        self.type(str(listener), Keys.ENTER)

    def play(self):
        self.driver.execute_script(HURRY)
        self.press_button()

    def set_volume(self):
        """Also gets through the headphone check's example."""
        self.play()
        wait_for(lambda: not self.value("document.querySelector('#next').disabled"))
        self.press_button()

    def listen(self):
        before = self.screen(), self.text("h1")
        self.play()
        wait_for(lambda: (self.screen(), self.text("h1")) != before)

    def tick(self, words):
        self.type(*(Keys.TAB + (Keys.SPACE if word in words else "") for word in self.choices()))

    def choose(self, topic):
        self.type(Keys.TAB, Keys.SPACE, Keys.DOWN * self.choices().index(topic))
        self.press_button()

    def download(self, name):
        self.press_button()
        path = self.downloads / name
        wait_for(lambda: path.exists() and path.stat().st_size)
        return path

    def change_listener(self):
        self.value("document.querySelector('summary').focus()")
        tabs = 1 if self.value("document.querySelector('#download-early').disabled") else 2
        self.type(Keys.ENTER, Keys.TAB * tabs, Keys.ENTER)
