"""The main story in a second browser.

Playwright needs commands that Debian's Firefox lacks, so Selenium drives it.
"""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import element_to_be_clickable
from selenium.webdriver.support.wait import WebDriverWait

from mixatlas import examples


@pytest.fixture
def firefox():
    program, driver = shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("firefox-esr and geckodriver are not both installed")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    options.timeouts = {"implicit": 60_000}
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as running:
        running.set_window_size(1280, 900)
        yield running


def test_from_upload_to_segments(firefox, embedded_server, user, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def click(path):
        WebDriverWait(firefox, 60).until(element_to_be_clickable((By.XPATH, path))).click()

    examples.subscribers().head(800).to_csv(file := tmp_path / "subscribers.csv", index=False)
    firefox.get(f"{embedded_server.url}/sign-in")
    for name, value in user.cookies.items():
        firefox.add_cookie({"name": name, "value": value})
    firefox.get(embedded_server.url)
    find("[aria-label='Table to upload']").send_keys(str(file))
    click("//input[@aria-label='Target']")
    click("//*[@role='option'][.='left']")
    click("//button[.='Make the map']")

    assert find("[role=application] .js-fill").rect["width"] > 0
    answer = user.ok("GET", f"/analyses/{firefox.current_url.rpartition('/')[2]}/segments")
    assert find("[aria-label='The finding'] h2").text == answer["headline"]
    click("//nav[@aria-label='Tabs']/a[.='Segments']")
    for segment in answer["segments"]:
        card = find(f"section:has([aria-label='Edit segment {segment['id']}'])")
        assert segment["name"] in card.text
        assert f"{segment['rows']} rows" in card.text
