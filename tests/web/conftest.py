import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.trees import write
from tests.web.serving import PRODUCT, serving


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """Holds the folder `served`, and beside it `private`, which links in that lead to."""
    home = tmp_path_factory.mktemp("web")
    files = {
        "served/src/product.c": PRODUCT,
        "served/include/real.h": "typedef double real;\n",
        "served/.hidden.h": "#error SECRET\n",
        "private/secret.h": "#error SECRET\n",
        "private/inner/empty.h": "",
    }
    write(files, home)
    links = {
        "file_link.h": "../private/secret.h",
        "folder_link": "../private",
        "inner_link": "../private/inner",
        "hidden_link.h": ".hidden.h",
        "circle": "circle",
        "after_circle.h": "circle/../file_link.h",
        "src/up": "..",
        "good_link": "include",
    }
    for name, target in links.items():
        (home / "served" / name).symlink_to(target)
    return home


@pytest.fixture(scope="session")
def server(home):
    with serving("served", cwd=home) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium, unless it is a snap; or else the one that Playwright has installed."""
    found = shutil.which("chromium")
    program = None if not found or found.startswith("/snap/") else found
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    """No script may fail in it, and no policy may be broken."""
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        yield page
    assert not faults
