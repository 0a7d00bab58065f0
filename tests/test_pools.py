"""Which threads run a BLAS call beside OpenMP. A spy reports each call, and the threads at exit."""

import os
import re
from collections import defaultdict
from pathlib import Path

import pytest

import recognizer
from tests.programs import assert_same, build, rewrite_to, run
from tests.runtime.building import REFERENCE_FLAGS

KERNELS = """#include <math.h>
#define EACH(i, n) for (int i = 0; i < n; i++)
typedef const double *restrict in;
typedef double *restrict out;
void gemm(int m, int n, int k, in a, in b, out c) {
    EACH(i, m) EACH(j, n) EACH(p, k) c[i * n + j] += a[i * k + p] * b[j * k + p];
}
void gemv(int m, int n, in a, in x, out y) { EACH(i, m) EACH(j, n) y[i] += a[i * n + j] * x[j]; }
void gemv_t(int m, int n, in a, in x, out y) {
    EACH(j, n) EACH(i, m) y[2 * i] += a[j * m + i] * x[j];
}
void ger(int m, int n, in x, in y, out a) { EACH(i, m) EACH(j, n) a[i * n + j] += x[i] * y[j]; }
void axpy(int n, in x, out y) { EACH(i, n) y[i] += 3 * x[i]; }
double dot(int n, in x, in y) { double s = 0; EACH(i, n) s += x[2 * i] * y[i]; return s; }
double asum(int n, in x) { double s = 0; EACH(i, n) s += fabs(x[i]); return s; }
void trsm(int m, int n, in l, out b) {
    EACH(i, m) {
        EACH(k, i) EACH(j, n) b[i * n + j] -= l[i * m + k] * b[k * n + j];
        EACH(j, n) b[i * n + j] /= l[i * m + i];
    }
}
void syrk(int n, int k, in a, out c) {
    EACH(i, n) EACH(j, i + 1) EACH(p, k) c[i * n + j] += a[i * k + p] * a[j * k + p];
}
void grow(int n, out x) { EACH(i, n) x[i] = exp(x[i]); }
"""
DRIVER = r"""#define _GNU_SOURCE
#include "support.h"
#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define IS(scene) strstr(getenv("SCENE"), scene)
typedef double *P;
void gemm(int, int, int, P, P, P), gemv(int, int, P, P, P), gemv_t(int, int, P, P, P);
void ger(int, int, P, P, P), axpy(int, P, P), trsm(int, int, P, P), syrk(int, int, P, P);
void grow(int, P);
double dot(int, P, P), asum(int, P);
extern int blas_cpu_number __attribute__((weak));
double cblas_ddot(int, P, int, P, int) __attribute__((weak));
enum { N = 700000 };
static double a[N], b[N], c[N], l[90 * 90];
static pthread_barrier_t meeting;
static __thread int meets;

void spy(const char *name) {
    if (meets) pthread_barrier_wait(&meeting);
    fprintf(stderr, "call %s %d %d\n", name, gettid(), &blas_cpu_number ? blas_cpu_number : 0);
    if (meets) pthread_barrier_wait(&meeting);
}
static void report(void) {
    double sum = 0;
    for (int i = 0; i < N; i++) sum += c[i] * (1 + i % 13);
    show(sum), fflush(stdout);
}
static void *product(void *to) { gemm(131, 277, 53, a, b, to); return 0; }
static void *overlapping(void *to) { meets = 1; return product(to); }

int main(void) {
    pthread_t others[2];
    sigset_t set;
    int got = 0, threads = -2;
    for (int i = 0; i < N; i++) a[i] = i % 11 / 8., b[i] = i % 7 / 4. - 1;
    for (int i = 0; i < 90 * 90; i++) l[i] = i % 91 ? a[i] : 99;
    if (IS("five") && &blas_cpu_number) blas_cpu_number = 5; /* as on a larger machine */
    if (IS("own") && cblas_ddot) cblas_ddot(N, a, 1, b, 1);
    if (IS("all")) {
        gemv(601, 403, a, b, c), gemv_t(403, 601, a, b, c), ger(401, 603, a, b, c), report();
        axpy(N, a, c), show(dot(N / 2, a, b)), show(asum(N, b)), report();
        trsm(90, 300, l, c), syrk(150, 150, a, c), report();
    }
    if (IS("team")) {
#pragma omp parallel for
        for (int i = 0; i < 2; i++) product(c + i * N / 2);
    }
    if (IS("pthreads")) {
        pthread_barrier_init(&meeting, 0, 2);
        for (int i = 0; i < 2; i++) pthread_create(others + i, 0, overlapping, c + i * N / 2);
        for (int i = 0; i < 2; i++) pthread_join(others[i], 0);
    }
    if (IS("product")) product(c);
    if (IS("long")) syrk(800, 800, a, c);
    if (IS("loop")) grow(50000, c);
    report();
    if (IS("fork")) {
        if (fork() == 0) alarm(20), product(c), report(), _exit(0);
        wait(&got), showi(got), product(c), report();
    }
    sigemptyset(&set), sigaddset(&set, SIGUSR1), sigprocmask(SIG_BLOCK, &set, 0);
    if (IS("signal")) kill(getpid(), SIGUSR1), usleep(50000), sigwait(&set, &got), showi(got);
    for (DIR *tasks = opendir("/proc/self/task"); readdir(tasks);) threads++;
    fprintf(stderr, "exit %d %d\n", threads, &blas_cpu_number ? blas_cpu_number : 0);
}
"""
SPIED = ["dgemm", "dgemv", "dger", "daxpy", "ddot", "dasum", "dtrsm", "dsyrk"]
DIVISIBLE = SPIED[:-1]
TYPES = dict.fromkeys("iI", "int") | {"d": "double", "p": "void *"}
SIGNATURES = "iiiiiidpipidpi iiiidpipidpi iiidpipipi idpipi Ipipi Ipi iiiiiiidpipi iiiiidpidpi"


def spy(name, signature):
    """A signature has a letter for each parameter. It starts with a capital if there is a value."""
    declared = ", ".join(f"{TYPES[each]} v{at}" for at, each in enumerate(signature))
    passed = ", ".join(f"v{at}" for at in range(len(signature)))
    kind = "double" if signature[0].isupper() else "void"
    return f"""{kind} __real_cblas_{name}({declared});
    {kind} __wrap_cblas_{name}({declared}) {{
        spy("{name}");
        return __real_cblas_{name}({passed});
    }}\n"""


@pytest.fixture(scope="module")
def watched(tmp_path_factory, support):
    """Checks a scene's results. Gives each routine's calls, the threads at exit, and the log.

    A call is the thread that made it, and the number of threads that the library had for it.
    """
    assert len(os.sched_getaffinity(0)) > 1, "OpenBLAS starts no threads on one core"
    folder = tmp_path_factory.mktemp("pools")
    spies = "void spy(const char *);\n" + "".join(map(spy, SPIED, SIGNATURES.split()))
    for name, text in {"kernels": KERNELS, "driver": DRIVER, "spies": spies}.items():
        (folder / f"{name}.c").write_text(text)
    driver = folder / "driver.o"
    build([folder / "driver.c"], driver, ["-c", "-fopenmp"], (), False)
    old = build([folder / "kernels.c", driver, support], folder / "old", (), ["-fopenmp"], False)
    _, sources = rewrite_to(folder, folder / "kernels.c", target="cblas,openmp")
    objects = {
        flag: build(sources, folder / f"{flag}.o", ["-c", f"-f{flag}"], (), False)
        for flag in ("openmp", "no-openmp")
    }
    wraps = [f"-Wl,--wrap=cblas_{name}" for name in SPIED]

    def watch(scene, flag="openmp", library=("-lopenblas",), **settings):
        program = folder / f"{flag}{len(library)}"
        if not program.exists():
            Path("stubs.c").write_text("int omp_get_num_threads(void) { return 1; }")
            parts = [folder / "spies.c", objects[flag], driver, support]
            build(parts, program, (), [*wraps, *library, "-fopenmp"], False)
        counts = {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
        settings = {"SCENE": scene, "RECOGNIZE_MIN_WORK": "", **counts, **settings}
        ran = run(program, **settings)
        assert_same(run(old, **settings).output, ran.output)
        calls = defaultdict(list)
        for name, thread, threads in re.findall(r"^call (\w+) (\d+) (\d+)", ran.log, re.M):
            calls[name].append((thread, int(threads)))
        return calls, tuple(map(int, ran.log.split()[-2:])), ran.paths

    return watch


def threads_of(calls):
    """How many threads made the calls, and the library's own count in each."""
    return len({thread for thread, _ in calls}), [count for _, count in calls]


def test_openmps_threads_share_each_call_and_no_others_exist(watched):
    settings = {"OMP_NUM_THREADS": "5", "RECOGNIZE_MIN_WORK": "0"}
    calls, at_exit, paths = watched("five all product loop signal", **settings)
    assert {name: threads_of(calls[name])[0] for name in DIVISIBLE} == dict.fromkeys(DIVISIBLE, 5)
    assert {count for each in calls.values() for _, count in each} == {1}
    assert len(calls["dsyrk"]) == 1 and "omp" in paths and at_exit == (5, 5)


@pytest.mark.parametrize(
    ("scene", "settings", "expected", "threads"),
    [
        ("product", {"OPENBLAS_NUM_THREADS": "1"}, (1, [1]), 1),
        ("product signal", {"OMP_NUM_THREADS": "1"}, (1, [2]), 2),
        ("team", {}, (2, [1, 1]), 2),
        ("pthreads product", {"OMP_NUM_THREADS": "1"}, (3, [1, 1, 1]), None),
        ("product fork signal", {}, (4, [1, 1, 2, 1, 1]), 2),
        ("product", {"flag": "no-openmp"}, (1, [1]), 1),
        ("product", {"library": ("stubs.c", "-lopenblas")}, (1, [1]), 2),
        ("product", {"library": REFERENCE_FLAGS}, (1, [0]), 1),
    ],
)
def test_who_runs_a_product(watched, scene, settings, expected, threads):
    calls, (at_exit, _), _ = watched(scene, **settings)
    assert threads_of(calls["dgemm"]) == expected and threads in (None, at_exit)


def test_a_long_call_that_cannot_be_shared_gets_the_librarys_threads(watched):
    calls, _, paths = watched("long loop signal")
    assert threads_of(calls["dsyrk"]) == (1, [2]) and "omp" in paths


def test_a_program_that_calls_blas_itself_keeps_its_threads_and_gets_no_others(watched):
    calls, at_exit, paths = watched("own product loop")
    assert threads_of(calls["ddot"]) == (1, [2]) and threads_of(calls["dgemm"]) == (1, [1])
    assert at_exit == (2, 2) and "omp" not in paths


def test_no_call_shares_workers_that_the_program_could_tell_apart(source):
    own = "static int seed;\n#pragma omp threadprivate(seed)\nint fork(void);\n"
    verdicts = recognizer.rewrite(source(own + KERNELS)).verdicts
    assert {each.code for each in verdicts} == {"pragma", "no-match"}
