"""Take the manual's picture of the review page: `python -m tests.ensemble.web.picture`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.ensemble.web.conftest import Server

ROOT = Path(__file__).parents[3]
CONFIRMED = 3

if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        form = shutil.copy(ROOT / "examples" / "form.xml", folder)
        server = Server(Path(folder, "log"), "review", form, "--tools", ROOT / "examples" / "tools")
        try:
            chromium = shutil.which("chromium") or shutil.which("chromium-browser")
            browser = driver.chromium.launch(executable_path=chromium)
            page = browser.new_page(viewport={"width": 1360, "height": 760})
            page.add_init_script("localStorage.reviewer = 'Curator'")
            page.goto(server.url)
            for number in range(1, CONFIRMED + 1):
                page.get_by_text(f"Question {number}", exact=True).wait_for()
                page.keyboard.press("Enter")
            page.get_by_text(f"Question {CONFIRMED + 1}", exact=True).wait_for()
            page.get_by_text("Retraining").wait_for(state="hidden", timeout=120_000)
            page.screenshot(path=ROOT / "docs" / "review.png")
        finally:
            server.kill()
