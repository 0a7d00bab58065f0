"""`recognize profile` on programs whose dependences are known, and what uses its results."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from recognizer.base.errors import RecognizeError
from recognizer.dynamic.profile.results import Bin, Profile
from recognizer.recognition.file_analysis import analyze_file
from tests.commands import cli, report
from tests.profile import agreement
from tests.programs import CASES, build, library_calls, run
from tests.trees import edited, write

PROGRAMS = Path(__file__).with_name("programs")
RULE = """:- module(seen_free, [seen_free/1]).
:- use_module(rules(vocabulary)).
vocabulary:concept(seen_free, seen_free_r, [loop]).
seen_free(Loop) :-
    seen_independent(Loop),
    observed(Loop, stride(y, 296, _)).
"""


class Profiled:
    def __init__(self, folder, name, options=""):
        self.folder, self.name = folder, name
        shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
        self.done = cli(f"profile {name} --hot 0 --show-output -o p.json {options}", cwd=folder)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            self.profile = Profile.load("p.json")

    def __getitem__(self, function):
        return next(each for each in self.profile.nests if each.function == function)


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return Profiled(tmp_path_factory.mktemp("known"), "known.c", "--no-cache -- -fopenmp")


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    return Profiled(tmp_path_factory.mktemp("objects"), "objects.cpp", "--no-cache")


def carried(nest):
    """For each loop, its dependences' kinds, variables and distances."""
    return [
        {(d.kind, d.variable, each.value) for d in loop.dependences for each in d.distances}
        for loop in nest.loops
    ]


def advice(nest):
    return [each.kind for each in nest.advice]


SWEPT = {("true", "g", 1), ("anti", "g", 1)}
KNOWN = {
    "recurrence": [{("true", "a", 3)}],
    "sweep": [SWEPT | {("output", "g", 1)}, {("true", "g", 1), ("anti", "g", 2)}, SWEPT],
    "product": [set(), set(), {("true", "c", 1), ("output", "c", 1)}],
    "scatter": [{("true", "sum", 1)}],
    "collide": [{("output", "y", 7)}],
    "histogram": [{("true", "count", 7), ("output", "count", 7)}],
    "triangle": [{("true", "g", 5)}, set()],
    "temporaries": [set()],
    "bytes": [{("true", "x", 1)}],
    "literals": [{("true", "p.second", 1)}],
    "old_style": [set(), set()],
    "collapsed": [set()],
    "leaves": [set(), set()],
}


@pytest.mark.parametrize("function", KNOWN)
def test_known_dependences_and_distances(known, function):
    assert known[function].tracking == "complete"
    assert carried(known[function]) == KNOWN[function]


def test_clang_sees_the_same(tmp_path, monkeypatch):
    clang = shutil.which("clang") or max(Path("/usr/bin").glob("clang-[0-9]*"))
    monkeypatch.setenv("CC", str(clang))
    found = Profiled(tmp_path, "known.c", "--target openmp")
    assert {function: carried(found[function]) for function in KNOWN} == KNOWN


def test_both_passes_compute_what_the_program_does(known, objects, tmp_path):
    for each in (known, objects):
        program = build([PROGRAMS / each.name], tmp_path / "plain", sanitize=False)
        assert re.findall(r"result .*\n", each.done.stderr) == [run(program).output] * 2
        assert {f.name for f in each.folder.iterdir()} == {
            "p.json",
            *(f.name for f in PROGRAMS.iterdir()),
        }


def test_trips_are_counted_however_a_loop_is_left(known, objects):
    def trips(nest):
        return [(each.executions, each.trips, each.most_trips) for each in nest.loops]

    assert trips(known["triangle"]) == [(1, 35, 35), (35, 630, 35)]
    assert trips(known["leaves"]) == [(1, 7, 7), (7, 25, 4)]
    assert trips(known["recurs"]) == [(31, 59, 2)]
    assert trips(known["collapsed"]) == [(1, 1600, 1600)]
    assert trips(objects["shift"]) == [(1, 6, 6), (6, 61, 12)]


def test_critical_paths(known):
    paths = {name: known[name].critical_path for name in ("recurrence", "product", "collide")}
    assert paths == {"recurrence": 533, "product": 40, "collide": 1}
    assert known["product"].iterations == 40**3 + 40**2 + 40
    assert known["histogram"].parallelism == pytest.approx(7, abs=0.05)


def test_footprint_reuse_strides_and_coalescing(known):
    arrays = {each.name: each for each in known["product"].arrays}
    assert known["product"].thread_loop == 1
    assert {name: (a.footprint, a.reuse, a.coalescing) for name, a in arrays.items()} == {
        "a": (12800, 40, "broadcast"),
        "b": (12800, 40, "coalesced"),
        "c": (12800, 80, "coalesced"),
    }
    assert [each.bytes for each in arrays["b"].strides] == [
        (Bin(0, 39),),
        (Bin(8, 40 * 39),),
        (Bin(320, 1600 * 39),),
    ]
    assert {a.name: a.coalescing for a in known["scatter"].arrays}["y"] == "strided"


@pytest.mark.parametrize(
    ("function", "kinds", "words"),
    [
        ("product", ["transform", "constant-memory", "shared-memory"], "cblas_dgemm"),
        ("filter", ["transform", "constant-memory", "shared-memory"], "weight suits constant"),
        ("scatter", ["directive"], "One run is no proof"),
        ("recurrence", ["sequential"], "distance of 3"),
        ("collide", ["reused-storage"], "overwrite y"),
        ("histogram", ["accumulation"], "count"),
        ("prefix_sum", ["sequential"], "distance of 1"),
        ("draws", ["independent"], "the call of rand"),
        ("keeps_last", ["independent"], "final-values"),
        ("hides_a_sum", ["sequential"], "sum"),
        ("bytes", ["transform"], "its guard may fail"),
        ("collapsed", ["threaded"], "pragma"),
    ],
)
def test_advice(known, function, kinds, words):
    assert advice(known[function]) == kinds
    assert any(words in each.text for each in known[function].advice)
    assert words in known.done.stdout


def test_each_offered_directive_is_taken_and_keeps_the_results(known):
    lines = (PROGRAMS / "known.c").read_text().split("\n")
    offered = [a.line for n in known.profile.nests for a in n.advice if a.kind == "directive"]
    for line in offered:
        lines[line - 1] = f"/* recognize: parallel */ {lines[line - 1]}"
    write({"said.c": "\n".join(lines).replace("__LINE__", "0")})
    only = " ".join(f"--only said.c:{line}" for line in offered)
    said = cli(f"transform said.c --target openmp -o fast.c {only}").stderr
    assert {int(n) for n in re.findall(r"said.c:(\d+): parallel_loop ->", said)} == set(offered)
    serial, threaded = (
        run(build([name], Path("a.out").resolve(), ["-fopenmp"]), OMP_NUM_THREADS="3")
        for name in ("said.c", "fast.c")
    )
    assert len(library_calls(threaded)) >= len(offered) > 1
    assert threaded.output == serial.output


def test_what_cannot_be_tracked_says_so(known, objects):
    assert (known["hidden"].tracking, known["hidden"].loops[0].trips) == ("none", None)
    assert "macro" in known["hidden"].note
    for nest in (known["recurs"], objects["jumps"], objects["shared"]):
        assert nest.tracking == "partial"
        assert "directive" not in advice(nest)
    assert "objects.cpp:51 is not measured" in objects.done.stderr


def test_objects_templates_and_headers(objects):
    assert carried(objects["shift"]) == [{("true", "m", 2)}, set()]
    assert carried(objects["fill"]) == [{(k, "generator.state", 1) for k in ("true", "output")}]
    assert (objects["prefix"].file, carried(objects["prefix"])) == (
        "objects.h",
        [{("true", "p", 1)}],
    )
    assert {a.name: a.footprint for a in objects["divide"].arrays} == {"v": 1152, "w": 576}


@pytest.mark.parametrize(
    "case", ["loops/refusals.c", "catalogue/solves.c", "traps/output_overlaps_input.c"]
)
def test_static_analysis_has_ruled_out_nothing_that_is_seen(case, support):
    shutil.copy(CASES / case, "case.c")
    cli(f"profile case.c --hot 0 --target openmp -o p.json --link {support} -- -I{CASES}")
    judged = list(agreement.judged(Profile.load("p.json"), analyze_file("case.c", [f"-I{CASES}"])))
    assert judged
    assert [(loop.line, seen) for loop, seen, allowance in judged if allowance is None] == []


def test_the_comparison_with_static_analysis_can_fail(known):
    write({"known.c": edited(PROGRAMS / "known.c", "a[i - 3]", "a[i - 0]")})
    judged = agreement.judged(known.profile, analyze_file("known.c", []))
    assert [seen.variable for _, seen, allowance in judged if allowance is None] == ["a"]


def test_a_report_is_ranked_by_time(known, monkeypatch):
    monkeypatch.chdir(known.folder)
    nests = report("known.c --profile p.json")["nests"]
    seconds = [each["seconds"] for each in nests]
    assert seconds == sorted(seconds, reverse=True) != [0] * len(nests)
    assert {n["seconds"] for n in nests if n["function"] == "product"} == {known["product"].seconds}


def test_rules_use_the_observations(known, tmp_path):
    (tmp_path / "seen_free.pl").write_text(RULE)
    line = f"query known.c seen_free_r --rules {tmp_path} --format json"
    found = json.loads(cli(f"{line} --profile p.json", cwd=known.folder).stdout)
    assert {each["function"] for each in found["matches"]} == {"temporaries", "keeps_last"}
    cli(line, status=1, cwd=known.folder)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda: Path("known.c").write_text("int x;"), "known.c has changed since"),
        (lambda: Path("known.c").unlink(), "known.c is not found"),
        (lambda: Path("p.json").write_text('{"version": 2}'), "expected version 1"),
        (lambda: Path("p.json").write_text('{"version": 1, "nests": 3}'), "not the JSON"),
        (lambda: Path("p.json").write_text("{"), "not JSON"),
    ],
)
def test_a_stale_or_broken_profile_is_refused(known, change, words):
    shutil.copytree(known.folder, ".", dirs_exist_ok=True)
    change()
    with pytest.raises(RecognizeError, match=words):
        Profile.load("p.json")


def test_a_real_build_with_calls_between_files_and_piped_input():
    write(
        {
            "Makefile": "app: main.o parts.o\n\t$(CC) -o $@ $^\nCFLAGS = -O3 -Werror -Wall\n",
            "parts.c": """#include <stdio.h>
void put(double *y, int at) { y[at * 3 % 64] = at; }
void say(double *y, int at) { put(y, at); if (at < 0) puts("no"); }
""",
            "main.c": """#include <stdio.h>
void put(double *, int), say(double *, int);
int main(void) {
    static double y[64];
    int n = 0;
    if (scanf("%d", &n) != 1) return 3;
    for (int i = 0; i < n; i++) put(y, i);
    for (int i = 0; i < n; i++) say(y, i);
    for (int i = 0; i < 2 * n; i++) put(y, i);
    return 0;
}
""",
        }
    )
    subprocess.run(["make", "-s"], check=True)
    line = "profile --build make --run ./app --input - --hot 0 --format prolog -o p.json"
    write({"seen.pl": cli(line, input="64").stdout})
    nests = sorted(Profile.load("p.json").nests, key=lambda nest: nest.line)
    assert [advice(each) for each in nests] == [["directive"], ["independent"], ["reused-storage"]]
    assert nests[1].loops[0].unseen == ("the call of puts",)
    goal = "observations:observation(_, main, 9, carried(output, y, 64, 64))"
    subprocess.run(["swipl", "-g", goal, "-t", "halt", "seen.pl"], check=True)


HIDDEN = """#include <pthread.h>
#include <stdlib.h>
#include <vector>
int to[64];
double y[65];
thread_local double scale = 1;
double scaled(int depth) { return depth ? scaled(depth - 1) : scale; }
int drawn(int value = rand()) { return value; }
struct Seeded { int value = rand(); };
int made(int depth) { if (depth) return made(depth - 1); Seeded s{}; return s.value; }
struct Next { int last; int operator()(int depth) { return depth ? (*this)(depth - 1) : last++; } };
void per_thread() { for (int i = 0; i < 64; i++) y[to[i]] = scaled(1); }
void by_default() { for (int i = 0; i < 64; i++) y[to[i]] = drawn(); }
void by_member() { for (int i = 0; i < 64; i++) y[to[i]] = made(1); }
void referred() { double t, &r = t; for (int i = 0; i < 64; i++) { t = i; y[to[i]] = r; } }
void bits(std::vector<bool> &b) { for (int i = 0; i < 64; i++) b[to[i]] = true; }
void counts(Next &next) { for (int i = 0; i < 64; i++) y[to[i]] = next(1); }
pthread_barrier_t meeting;
void *work(void *) {
    pthread_barrier_wait(&meeting);
    for (int i = 2; i < 64; i++) y[i] = y[i - 2];
    pthread_barrier_wait(&meeting);
    return 0;
}
void waits() { for (int i = 0; i < 2; i++) pthread_barrier_wait(&meeting); }
int main() {
    std::vector<bool> b(64);
    Next next = {0};
    pthread_t worker;
    for (int i = 0; i < 64; i++) to[i] = i;
    per_thread(), by_default(), by_member(), referred(), bits(b), counts(next);
    pthread_barrier_init(&meeting, 0, 2), pthread_create(&worker, 0, work, 0);
    waits(), pthread_join(worker, 0);
}
"""


@pytest.fixture(scope="module")
def hidden(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hidden")
    (folder / "hidden.cpp").write_text(HIDDEN)
    return Profiled(folder, "hidden.cpp", "--target openmp")


@pytest.mark.parametrize(
    ("function", "words"),
    [
        ("per_thread", "other threads' scale"),
        ("by_default", "a default argument"),
        ("by_member", "the call of rand"),
        ("referred", "overwrite t"),
    ],
)
def test_no_directive_is_offered_for_what_threads_would_see_otherwise(hidden, function, words):
    (only,) = hidden[function].advice
    assert only.kind != "directive"
    assert words in only.text


def test_a_thread_that_waits_does_not_keep_others_from_being_tracked(hidden):
    assert carried(hidden["work"]) == [{("true", "y", 2)}]


def test_labels_are_names_from_the_program(hidden):
    assert {name for _, name, _ in carried(hidden["bits"])[0]} == {"the inside of b"}
    assert {name for _, name, _ in carried(hidden["counts"])[0]} in ({"last"}, {"next.last"})


def test_a_rewritten_file_is_advised_for_the_target_that_it_holds():
    sums = "double x[99];\nint main(void) {\n    for (int i = 0; i < 99; i++) x[i] = i;\n"
    write({"a.c": sums + "    for (int i = 1; i < 99; i++) x[i] += x[i - 1];\n}\n"})
    cli("transform a.c --target openmp -o b.c")
    done = cli("profile b.c --hot 0 -- -fopenmp")
    assert "[sequential]" in done.stdout
    assert "b.c already holds code for the target openmp" in done.stderr


SETTLED = """#include <pthread.h>
float a[300][300], b[300][300], c[300][300];
volatile int none;
void product(void) {
    for (int i = 0; i < 300; i++) for (int j = 0; j < 300; j++) for (int k = 0; k < 300; k++)
        c[i][j] += a[i][k] * b[k][j];
}
void idle(void) { for (int i = 0; i < none; i++) a[0][0] *= a[0][0]; }
int main(void) {
    for (int i = 0; i < 3000; i++) idle();
    for (int step = 0; step < 3; step++) product(), idle();
    pthread_exit(0);
}
"""


def test_what_is_rewritten_is_not_tracked_and_the_sampler_ends_with_the_program():
    write({"a.c": SETTLED})
    done = cli("profile a.c --hot 50 --time-limit 60 -o p.json")
    nests = {each.line: each for each in Profile.load("p.json").nests}
    assert {each.tracking for each in nests.values()} == {"none"}
    assert done.stdout.count("not tracked: `transform` already rewrites") == 2
    assert advice(nests[5]) == ["transform"]
    assert (nests[8].loops[0].executions, nests[8].loops[0].trips) == (3003, 0)


ENDS_BADLY = """#include <stdlib.h>
static double x[100];
int main(int count, char **words) {
    for (int i = 1; i < 100; i++) x[i] = x[i - 1] + count;
    for (volatile int i = 0;; i++)
        if (count > 1 && i == 50) abort();
}
"""


@pytest.mark.parametrize(
    ("options", "words"), [("--args crash", "crashed"), ("--time-limit 0.3", "time limit")]
)
def test_a_crash_or_a_hang_gives_what_was_gathered(options, words):
    write({"a.c": ENDS_BADLY})
    done = cli(f"profile a.c --hot 0 --target openmp -o p.json {options}", status=2)
    assert words in done.stderr
    last, first = Profile.load("p.json").nests
    assert (last.line, last.tracking) == (5, "partial")
    assert (first.loops[0].trips, carried(first)) == (99, [{("true", "x", 1)}])


def test_a_failed_build_is_told_and_saves_nothing():
    write({"a.c": "void gone(void);\nint main(void) { for (;;) gone(); }\n"})
    done = cli("profile a.c -o p.json", status=2)
    assert "the build failed" in done.stderr
    assert "gone" in done.stderr
    assert not Path("p.json").exists()
