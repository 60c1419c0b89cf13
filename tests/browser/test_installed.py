"""The product as `pip install` gives it, away from the checkout. Its dependencies are this environment's."""

import os
import shutil
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.browsing import Visitor
from capsmodel import store
from capsmodel.execution import control
from tests.execution.live import until
from tests.support import ROOT, require


def pip(*arguments):
    return subprocess.run([sys.executable, "-m", "pip", "-q", *map(str, arguments)], capture_output=True, text=True)


def install(source, target):
    done = pip("install", "--no-deps", "--no-compile", "--target", target, source)
    assert done.returncode == 0, done.stderr
    files = (path for path in target.glob("*/**/*") if path.is_file() and ".dist-info" not in str(path))
    return {path.relative_to(target): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that the wheel was installed in, after checking that a git URL gives the same files."""
    folder = tmp_path_factory.mktemp("installed")
    require(shutil.which("git"), "git")
    require(not pip("download", "--no-deps", "--retries=0", "-d", folder, "hatchling").returncode, "a package index")
    transient = shutil.ignore_patterns(".git", ".venv", ".hypothesis", "*cache*")
    source = shutil.copytree(ROOT, folder / "source", ignore=transient)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        subprocess.run(["git", *step], cwd=source, check=True, capture_output=True)
    built = pip("wheel", "--no-deps", "-w", folder, source)
    assert built.returncode == 0, built.stderr
    from_wheel = install(next(folder.glob("capslens-*.whl")), folder / "wheel")
    assert install(f"git+{source.as_uri()}", folder / "git") == from_wheel
    return folder / "wheel"


def answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_the_installed_dashboard_has_its_pages_assets_and_theme_and_explains_capsgnn(installed, browser, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {
        "PYTHONPATH": str(installed),
        "STREAMLIT_SERVER_HEADLESS": "true",
        "PYTHONDONTWRITEBYTECODE": "",
    }
    (tmp_path / "dashboard.py").write_text("raise SystemExit('A script of the user ran.')")
    command = [installed / "bin" / "capsmodel", "dashboard", "--port", str(port)]
    server = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.DEVNULL)
    try:
        until(lambda: server.poll() is not None or answers(port))
        visitor = Visitor(browser, f"http://127.0.0.1:{port}")
        visitor.open("train", dataset="Motifs")
        start = visitor.page.get_by_role("button", name="Start training")
        theme = (installed / "dashboard" / ".streamlit" / "config.toml").read_text()
        colour = start.evaluate("button => getComputedStyle(button).backgroundColor")[4:-1].split(",")
        assert f'primaryColor = "#{bytes(map(int, colour)).hex()}"' in theme
        start.click()
        run = until(store.list_runs)[0]
        until(run.finished_folds)
        control.cancel(run)
        visitor.open("inspect", run=run.id)
        expect(visitor.page.get_by_role("tab", name="Routing")).to_be_visible()
        assert run.method == "capsgnn" and not visitor.faults()
        for title in ("Studies", "Classify", "Compare", "Channels", "Patterns", "Inspect", "Datasets", "Home"):
            visitor.navigate(title)
        visitor.page.wait_for_function("document.images.length > 3 && [...document.images].every(i => i.naturalWidth)")
        assert not visitor.faults()
        assert any(installed.glob("capsmodel/execution/__pycache__/steps.*")), "The worker ran from the checkout."
        visitor.page.close()
    finally:
        server.kill()
        server.wait()
