"""The blocks that hold packed rows are reused, bounded, and never shared by two threads."""

import pytest

from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import CLANG, SANITIZE, STRICT, build, run

REUSE = """
int main(void)
{
    char *first = recognize_take_scratch(3000000), *second;
    memset(first, 1, 3000000);
    recognize_return_scratch(first);
    second = recognize_take_scratch(100);
    assert(second == first);
    recognize_return_scratch(second);
    second = recognize_take_scratch(RECOGNIZE_KEEP + 1);
    memset(second, 1, RECOGNIZE_KEEP + 1);
    recognize_return_scratch(second);
    for (int slot = 0; slot < 4; slot++) assert(!recognize_spares[slot]);
}
"""
THREADS = """
static void *work(void *mark)
{
    for (size_t round = 0; round < 3000; round++) {
        char *blocks[3];
        size_t bytes = 1 + round * 37 % 900;
        for (int i = 0; i < 3; i++)
            blocks[i] = memset(recognize_take_scratch(bytes), *(char *)mark + i, bytes);
        if (round % 16 == 0) sched_yield();
        for (int i = 0; i < 3; i++) {
            for (size_t j = 0; j < bytes; j++) assert(blocks[i][j] == *(char *)mark + i);
            recognize_return_scratch(blocks[i]);
        }
    }
    return NULL;
}

int main(void)
{
    char marks[] = {10, 20, 30, 40};
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, &marks[i]);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
"""
HEADERS = "#include <assert.h>\n#include <pthread.h>\n#include <string.h>\n"


@pytest.mark.parametrize("main", [REUSE, THREADS], ids=["reuse", "threads"])
def test_blocks(tmp_path, main):
    support = templates_of("cblas").definitions([Unit("scratch", "")], False, code=main)
    run(build(tmp_path, HEADERS + support + main, *SANITIZE, "-pthread"))


@pytest.mark.parametrize("standard", ["c89", "gnu11", "c++11"])
@pytest.mark.parametrize("compiler", ["gcc", CLANG])
def test_row_tables_build_without_warnings(tmp_path, compiler, standard):
    support = templates_of("cblas").definitions([Unit("rows", "")], True)
    if "++" in standard:
        compiler = compiler.replace("gcc", "g++").replace("clang", "clang++")
    build(tmp_path, support, "-c", "-O2", f"-std={standard}", *STRICT, compiler=compiler)
