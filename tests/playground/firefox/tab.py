"""A Firefox tab on the playground."""

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from tests.playground.visitor import SETTLED, link_to


class Tab:
    def __init__(self, driver, url):
        self.driver = driver
        self.url = url

    def open(self, **settings):
        self.follow(link_to(self.url, settings))

    def follow(self, link):
        self.driver.get("about:blank")
        self.driver.get(link)
        self.settle()

    def settle(self):
        self.driver.execute_script(f"return ({SETTLED})()")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def choose(self, label):
        Select(self.find("#model")).select_by_visible_text(label)
        self.settle()

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.driver.execute_script(script, selector)
