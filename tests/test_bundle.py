"""The GPU script, rehearsed on the stand-in: it measures, is truthful, and outlives failures."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from bench.bundle import write_bundle
from bench.catalog import applications, loops
from bench.gpu.script.jobs import jobs_in
from bench.programs import BenchError
from tests.gpu.__main__ import main as add_trials
from tests.programs import CASES
from tests.standin import toolkit
from tests.trees import edited

SOME, EVERY = ["poisson", "stencil", "dot", "gemm"], ["applications", "kernels"]
SMALL = {"launches": "16", "transfers": "65536"}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    programs = toolkit.install(tmp_path_factory.mktemp("toolkit"))
    return {"PATH": f"{programs}:{os.defpath}", "RECOGNIZE_OPENCL_DEVICE": "cpu"}


def run_script(bundle, environment, *arguments, status=0):
    (bundle / "results.jsonl").unlink(missing_ok=True)
    command = [bundle / "run.sh", "--rounds", "1", "--seconds", "2000", *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return [json.loads(line) for line in (bundle / "results.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module", params=[SOME, pytest.param(EVERY, marks=pytest.mark.thorough)])
def rehearsal(request, tmp_path_factory, environment):
    """A bundle with small sizes and no goals, and the results of running it."""
    folder = tmp_path_factory.mktemp("bundle")
    write_bundle(folder, [*request.param, "constants", "cholesky", "opencl-squares"])
    add_trials(folder, CASES / "plain" / "textbook.c")
    for job in (job for part in folder.iterdir() for job in jobs_in(part)):
        # Optimizing some eighty programs would take most of the time.
        builds = {name: re.sub(r"-O\d", "-O0", command) for name, command in job.builds.items()}
        replace(job, builds=builds).save()
    for job in jobs_in(folder / "applications"):
        replace(job, runs=[job.check], goal=0).save()
    for job in jobs_in(folder / "kernels") + jobs_in(folder / "routines"):
        replace(job, runs=["8", "16"], check="13", goal=0).save()
    for job in jobs_in(folder / "constants"):
        replace(job, runs=[SMALL.get(job.name, "16")]).save()
    return folder, run_script(folder, environment)


@pytest.fixture
def bundle(rehearsal, tmp_path):
    return shutil.copytree(rehearsal[0], tmp_path / "bundle")


def bundled(rehearsal, found):
    """Those of the applications or loops that the rehearsal has."""
    names = {folder.name for folder in rehearsal[0].glob("[ak]*/*")}
    own = [each for each in found if each.name in names]
    assert own
    return own


def having(results, part, key):
    return {row["name"]: row[key] for row in results if row["part"] == part and key in row}


def statuses(results):
    return {(row["name"], row["status"]) for row in results}


def test_every_part_is_measured_in_order(rehearsal):
    results = rehearsal[1]
    order = ["machine", "applications", "kernels", "constants", "routines", "trials"]
    assert list(dict.fromkeys(row["part"] for row in results)) == order
    assert {row["status"] for row in results} == {"ok"}
    seconds = having(results, "applications", "seconds")
    assert {name: set(builds) for name, builds in seconds.items()} == {
        each.name: {"cpu", "reference", "gpu"} for each in bundled(rehearsal, applications())
    }
    times = having(results, "kernels", "microseconds")
    paths = having(results, "kernels", "paths")
    for each in bundled(rehearsal, loops()):
        assert set(times[each.name]) == {"cpu", "default", "gpu", "reference", *each.forms}
        assert paths[each.name] == ["cudaLaunchKernel"]
    assert paths["gemm"] == ["cublasDgemm"]
    assert "reference" not in having(results, "routines", "microseconds")["cholesky"]
    assert having(results, "constants", "round_trip_us").keys() == {"launches", "opencl"}
    assert having(results, "trials", "sanitized") == {
        "cublas-plain-textbook": True,
        "cuda-plain-textbook": True,
        "opencl-plain-textbook": False,
    }


def test_a_form_is_other_code(rehearsal):
    for each in bundled(rehearsal, loops()):
        folder = rehearsal[0] / "kernels" / each.name
        texts = {(folder / b / "rewritten.kernels.cu").read_text() for b in ("gpu", *each.forms)}
        assert len(texts) == 1 + len(each.forms), each.name


def test_a_goal_is_judged_at_the_largest_size(bundle, environment):
    for job in jobs_in(bundle / "kernels"):
        replace(job, goal=10**6).save()
    results = run_script(bundle, environment, "kernels/gemm", status=4)
    assert [row["n"] for row in results if row["status"] == "missed"] == [16]


def test_a_fallback_to_the_cpu_is_not_passed_off_as_the_gpu(bundle, environment):
    jobs = ["routines/cholesky", "trials/cuda-*"]
    results = run_script(bundle, environment | {"STANDIN_FAIL": "1"}, *jobs, status=3)
    assert {row["status"] for row in results if row["part"] != "machine"} == {"not-on-gpu"}


def test_a_wrong_result_and_a_broken_build_stop_nothing_else(bundle, environment):
    for name, old, new in [
        ("kernels/dot/original/dot.c", "sum += ", "sum -= "),
        ("kernels/gemm/reference/gemm.c", "void run", "broken run"),
        ("trials/cuda-plain-textbook/original/old.c", " + ", " - "),
    ]:
        (bundle / name).write_text(edited(bundle / name, old, new))
        (bundle / name).with_name("program").unlink()
    jobs = ["kernels/dot", "kernels/gemm", "trials/cu*"]
    assert statuses(run_script(bundle, environment, *jobs, status=1)) >= {
        ("dot", "wrong"),
        ("gemm, building reference", "failed"),
        ("gemm", "ok"),
        ("cuda-plain-textbook", "wrong"),
        ("cublas-plain-textbook", "ok"),
    }


def test_a_hang_takes_only_the_time_of_its_part(bundle, environment):
    (bundle / "constants" / "start" / "gpu" / "program").write_text("#!/bin/sh\nsleep 600\n")
    jobs = ["constants/start", "trials/cublas-*"]
    results = run_script(bundle, environment, "--seconds", "25", *jobs)
    assert statuses(results) >= {("start", "skipped"), ("cublas-plain-textbook", "ok")}


def test_a_folder_with_other_files_is_not_replaced(tmp_path):
    (tmp_path / "mine").touch()
    with pytest.raises(BenchError, match="is not a bundle"):
        write_bundle(tmp_path, ["dot"])
    assert (tmp_path / "mine").exists()
