"""Stock Firefox, which Playwright cannot drive, through Selenium and geckodriver."""

import os
import shutil

import pytest
from selenium import webdriver

from tests.playground.firefox.tab import Tab
from tests.playground.visitor import give_up

# Firefox looks up no name, so it reaches nothing but the test's own server.
QUIET = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def firefox(downloads):
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver")
    if not (binary and driver):
        give_up("Put Firefox and geckodriver on PATH.")
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(binary)
    options.add_argument("-headless")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    for name, value in (QUIET | saving).items():
        options.set_preference(name, value)
    # With the driver named, Selenium does not go looking for one online.
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as started:
        started.set_window_size(1280, 900)
        yield started


@pytest.fixture
def tab(firefox, server):
    yield Tab(firefox, server.url)
    firefox.execute_script("localStorage.clear(); sessionStorage.clear()")
