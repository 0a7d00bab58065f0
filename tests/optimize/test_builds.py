"""Changes to real builds. A function stands in for the support code, to keep them cheap."""

import os
import subprocess
from pathlib import Path

import pytest

from recognizer.dynamic.harness import Program
from recognizer.dynamic.harness.workspace import workspace_of
from recognizer.dynamic.optimize.builds import cmake, make
from recognizer.dynamic.optimize.builds.needs import Build, Needs
from recognizer.dynamic.optimize.commands import commands_in
from recognizer.dynamic.optimize.lab import build_from_clean, log_of
from tests.trees import write

MAIN = "int hot(void);\nint main(void) { return hot(); }\n"
COLD = "int main(void) { return 0; }\n"
OLD = "int hot(void) { return 0; }\n"
CHECK = "#ifndef FLAG\n#error\n#endif\n"
NEW = CHECK + "int support(void);\nint hot(void) { return support(); }\n"
SUPPORT = CHECK + (
    "#include <math.h>\nint support(void) { volatile double x = 0; return (int)j1(x); }\n"
)
PAIR = {"main.c": MAIN, "hot.c": OLD}
PROJECT = "cmake_minimum_required(VERSION 3.16)\n"
MAKE = {
    "direct recipes": (
        {
            "Makefile": "all: main.c hot.c\n\t@$(CC) main.c hot.c -o p && $(CC) -o q cold.c\n"
            "other:\n\tgcc -g -o p \\\n\t  hot.c main.c 2>&1 | cat\n",
            "cold.c": COLD,
        },
        ["\t@$(CC) -DFLAG main.c hot.c recognize_support.c -o p -lm && $(CC) -o q cold.c"],
    ),
    "an object list, a pattern rule and an archive": (
        {
            "Makefile": "include objects.mk\nall other: p\np: obj/main.o libh.a\n"
            "\t$(CC) $^ -o $@ $(LDFLAGS)\nlibh.a: $(addprefix obj/,$(OBJ))\n\t$(AR) rcs $@ $^\n"
            "obj/%.o: %.c\n\tmkdir -p obj; $(CC) $(CFLAGS) -c $< -o $@\n",
            "objects.mk": "OBJ = hot.o # the library\n",
        },
        ["OBJ = hot.o recognize_support.o # the library", "LDFLAGS += -lm", "CFLAGS += -DFLAG"],
    ),
    "a wildcard": (
        {
            "Makefile": "OBJS := $(patsubst %.c,%.o,$(wildcard *.c))\r\n"
            "p other: $(OBJS)\r\n\t$(CC) -o p $(OBJS) $(LDLIBS)"
        },
        ["LDLIBS += -lm\r", "CFLAGS += -DFLAG\r"],
    ),
    "implicit rules": (
        {"Makefile": ".PHONY: other\np other: main\n\tcp main p\nmain: main.o hot.o\n"},
        ["main: main.o hot.o recognize_support.o"],
    ),
    "a rule for each object": (
        {
            "Makefile": "p other: main.o hot.o\n\tcc -o p main.o hot.o\n"
            "main.o: main.c\n\tcc -c main.c\nhot.o: hot.c\n\tcc -O1 -c hot.c\n"
        },
        ["\tcc -c main.c", "\tcc -O1 -c recognize_support.c -DFLAG"],
    ),
    "names without suffixes": (
        {"Makefile": "PARTS = main hot\np other: $(PARTS:=.o)\n\t$(CC) -o p $^\n"},
        [],
    ),
    "a program for each source": (
        {
            "Makefile": "all other: main\n\tcp main p\n%: %.c\n\t$(CC) $(CFLAGS) $< -o $@\n",
            "main.c": '#include "hot.c"\n' + MAIN,
        },
        [],
    ),
}


def built(files, command, sources, editor, then="./p"):
    """The first change with which the project builds from clean, and how many were tried."""
    write(files)
    with workspace_of(Program(inputs=(), build=command, run=then)) as workspace:
        assert not build_from_clean(workspace)
        commands = commands_in(log_of(workspace), workspace)
        sources = tuple(Path(each).resolve() for each in sources)
        support = sources[0].with_stem("recognize_support")
        needs = Needs(sources, support, ("-DFLAG",), ("-lm",))
        build = Build(Path.cwd(), workspace.entries, commands, command)
        for tried, (_, change) in enumerate(editor.changes(needs, build), 1):
            workspace.copy()
            texts = {**change, sources[0]: NEW, support: SUPPORT}
            workspace.change({str(name): os.fsencode(text) for name, text in texts.items()})
            if not build_from_clean(workspace):
                assert not workspace.execute({}).trouble
                return "\n".join(change.values()).split("\n"), tried
    pytest.fail("no change works")


@pytest.mark.parametrize("kind", MAKE)
def test_make(kind):
    """The target `other` must work too, though the change was not made with it in view."""
    files, expected = MAKE[kind]
    sources = ["hot.c", *["main.c"] * ("main.c" in files)]
    lines, tried = built(PAIR | files, "make", sources, make, "./p && make -B other && ./p")
    assert set(expected) <= set(lines)
    assert tried == 1 or kind == "names without suffixes"


def test_make_in_subfolders_with_flags_on_the_command_line():
    files = {
        "Makefile": "all:\n\t$(MAKE) -C lib\n\t$(MAKE) -C app\n",
        "lib/Makefile": "SRC = hot.c\nlibh.a: $(SRC:.c=.o)\n\tar rcs $@ $^\n",
        "lib/hot.c": OLD,
        "app/Makefile": "../p: main.c\n\t$(CC) $< -L../lib -lh -o $@ $(LIBS)\n",
        "app/main.c": MAIN,
        "tool/Makefile": "tool: tool.c\n\t$(CC) $< -o $@\n",
    }
    lines, tried = built(files, "make CFLAGS=-O1", ["lib/hot.c"], make)
    assert {"SRC = hot.c recognize_support.c", "override CFLAGS += -DFLAG"} <= set(lines)
    assert tried == 1 and not any("tool" in line for line in lines)


def test_cmake_with_no_c_a_subfolder_and_a_program_that_needs_nothing():
    files = {
        "CMakeLists.txt": PROJECT + "project(p CXX)\nadd_subdirectory(lib)\n"
        "add_executable(p main.cpp)\ntarget_link_libraries(p h)\nadd_executable(q cold.cpp)\n",
        "lib/CMakeLists.txt": "set(NAME h)\nadd_library(${NAME} STATIC hot.cpp)\n",
        "lib/hot.cpp": OLD,
        "main.cpp": MAIN,
        "cold.cpp": COLD,
    }
    write(files)
    subprocess.run(["cmake", "-B", "b", "-G", "Ninja"], check=True, capture_output=True)
    lines, tried = built({}, "cmake --build b", ["lib/hot.cpp"], cmake, "b/p")
    support = '"${CMAKE_CURRENT_SOURCE_DIR}/lib/recognize_support.cpp"'
    assert f"  target_sources(h PRIVATE {support})" in lines
    assert tried == 1 and not any("TARGET q" in line for line in lines)


def test_cmake_with_an_object_library():
    lists = "project(p C)\nadd_library(h OBJECT hot.c)\n"
    lists += "add_executable(p main.c $<TARGET_OBJECTS:h>)\n"
    write(PAIR | {"CMakeLists.txt": PROJECT + lists})
    subprocess.run(["cmake", "-B", "b", "-G", "Ninja"], check=True, capture_output=True)
    lines, _ = built({}, "cmake --build b", ["hot.c"], cmake, "b/p")
    assert 'set_property(TARGET p APPEND PROPERTY LINK_LIBRARIES "-lm")' in lines
