"""Installed outside the checkout, the package finds its rules and templates."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = [
    "recognizer",
    "rules",
    "repository",
    "cases",
    "pyproject.toml",
    "README.md",
    ".gitignore",
]


def run(*command, cwd):
    hidden = ("PYTHONPATH", "VIRTUAL_ENV", "GIT_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def uv(*arguments, cwd):
    return run(find_uv_bin(), *arguments, cwd=cwd)


def wheel(project):
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", project.parent, cwd=project)
    return next(project.parent.glob("*.whl"))


def git_url(project):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run("git", "init", cwd=project)
    run("git", "add", ".", cwd=project)
    run("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Test", cwd=project)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_query_and_transform(tmp_path, package):
    project = tmp_path / "project"
    project.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, project / name)
    locked = uv(
        "export", "--frozen", "--no-default-groups", "--no-emit-project", "--no-hashes", cwd=ROOT
    )
    (tmp_path / "locked.txt").write_text(locked)
    uv("venv", "--python", sys.executable, "venv", cwd=tmp_path)
    uv("pip", "install", "--python", "venv", "-c", "locked.txt", package(project), cwd=tmp_path)
    shutil.rmtree(project)
    shutil.copy(ROOT / "examples" / "matmul.c", tmp_path)
    recognize = tmp_path / "venv" / "bin" / "recognize"

    tree = run(recognize, "query", "matmul.c", "matrix_matrix_r", cwd=tmp_path)
    assert "matrix_matrix_product" in tree
    for target, routine in (("cblas", "cblas_dgemm("), ("cublas", "cublasDgemm(")):
        assert routine in run(recognize, "transform", "matmul.c", "--target", target, cwd=tmp_path)
    run(recognize, "rules", "new", "mine", cwd=tmp_path)
    assert "2 passed" in run(recognize, "rules", "test", cwd=tmp_path)
