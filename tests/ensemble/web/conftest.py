import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing

import pytest
from starlette.testclient import TestClient

from ensemble import Ensemble
from ensemble.web.hosting import listen, server_for
from ensemble.web.review_page.form import Form
from ensemble.web.review_page.review import Review
from ensemble.web.review_page.routes import review_app
from rysann import Vocabulary

CONCEPTS = """id\tname\tsynonyms\tdefinition\talt_ids
X:1\tAsthma\t\tA disease of the airways.\tX:101
X:2\tFever\tPyrexia\tA raised body temperature.\t
X:3\tCommon cold\tCold\t\t
X:4\tCold temperature\tCold\t\t
X:5\tMedical history\tHistory\t\t
X:6\tTobacco use\t\t\t
X:7\tChest pain\tCP\t\t
X:8\t<img src=x onerror=alert(1)> rash\tRash\t<script>alert(2)</script>\t
"""
QUESTIONS = """item_id,question,concepts
q1,History of asthma,
q2,Fever and chest pain,
q3,Do you smoke?,
q4,=1+1 🙂 <b>rash</b> <img src=x onerror=alert(3)>,
q5,Family history of fever,
q6,Asthma with a cold,X:101
"""


@pytest.fixture(scope="session")
def vocabulary_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "concepts.tsv"
    path.write_text(CONCEPTS, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def ensemble(vocabulary_file):
    return Ensemble(Vocabulary.open(vocabulary_file))


@pytest.fixture
def form(tmp_path):
    path = tmp_path / "form.csv"
    path.write_text(QUESTIONS, encoding="utf-8")
    return path


@pytest.fixture
def open_review(ensemble):
    with ExitStack() as stack:

        def start(path, using=ensemble, answers=False, **options):
            review = stack.enter_context(closing(Review(using, Form(path, answers=answers), **options)))
            return stack.enter_context(TestClient(review_app(review), "http://localhost"))

        yield start


@pytest.fixture
def union(ensemble):
    """Its suggestions do not depend on the shipped model."""
    return Ensemble(ensemble.vocabulary, merge="union")


@pytest.fixture
def show_review(union, tabs):
    """A browser tab on a review that runs in this process. The next call ends it, as a restart would."""
    with ExitStack() as stack:

        def start(path, using=union, answers=False, reviewer="tester"):
            stack.close()
            review = stack.enter_context(closing(Review(using, Form(path, answers=answers))))
            listener = stack.enter_context(listen("127.0.0.1", 0, None))
            server = server_for(review_app(review))
            (thread := threading.Thread(target=server.run, args=([listener],))).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            page = tabs(f"http://127.0.0.1:{listener.getsockname()[1]}/", reviewer)
            stack.callback(page.close)
            return page

        yield start


class Server:
    """A `rysann` command in a process of its own, on a free port."""

    def __init__(self, log, *arguments, port=0):
        self.log = log
        command = [sys.executable, "-m", "ensemble.cli", *map(str, arguments), "--port", str(port)]
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        while not (found := re.search(r"http://127.0.0.1:(\d+)/", log.read_text())):
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.1)
        self.url, self.port = found[0], int(found[1])

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="session")
def start_server(vocabulary_file, tmp_path_factory):
    with ExitStack() as stack:

        def start(*arguments, port=0, vocab=vocabulary_file):
            log = tmp_path_factory.mktemp("server") / "log"
            server = Server(log, *arguments, *(["--vocab", vocab] if vocab else []), port=port)
            stack.callback(server.kill)
            return server

        yield start


@pytest.fixture(scope="session")
def service(start_server):
    return start_server("serve")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def tabs(browser):
    """Any script error, dialog, blocked resource or request to another machine fails the test."""
    context, faults = browser.new_context(), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    context.on("request", lambda sent: "http://127.0.0.1:" in sent.url or faults.append(sent.url))

    def open_tab(url, reviewer="tester"):
        page = context.new_page()
        if reviewer:
            page.add_init_script(f"localStorage.reviewer = {reviewer!r}")
        page.goto(url)
        return page

    yield open_tab
    context.close()
    assert not faults
