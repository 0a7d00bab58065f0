"""cuBLAS calls in a device data region: alone, between kernels and between host accesses."""

import pytest

from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import (
    ALWAYS,
    HERE,
    LOGGED,
    RELEASE,
    SANITIZE,
    STRICT,
    build,
    single_file,
)
from tests.runtime.counting import counted, fail_each_call
from tests.runtime.kernel_trials import KERNELS
from tests.runtime.kernels import UNITS, build_kernels

GEMM = [Unit("gemm", "d"), Unit("held", "gemm:d")]
MATRIX = 10 * 10 * 8

# argv: the leading dimension.
CHAIN = """
#include <stdlib.h>
enum { N = 10, ROOM = 400 };
static double all[2][7][ROOM];
static long ld;
static int held;

static void product(double alpha, double *a, double *b, double beta, double *c) {
    int i, j, k;
    if (held) {
        recognize_held_dgemm(N, N, N, alpha, a, ld, 1, b, ld, 1, beta == 0, beta, c, ld, 1);
        return;
    }
    for (i = 0; i < N * N; i++) {
        double *to = &c[i / N * ld + (j = i % N)];
        for (k = 0, *to *= beta; k < N; k++) *to += alpha * a[i / N * ld + k] * b[k * ld + j];
    }
}

static void between(double *a, double *b) {
    long n = N * N, i;
    if (KERNEL) return;
    for (i = 0; i < n; i++) b[i] = a[n - 1 - i];
}

int main(int argc, char **argv) {
    int i;
    (void)argc, (void)between;
    ld = atol(argv[1]);
    for (held = 0; held < 2; held++) {
        double (*m)[ROOM] = all[held];
        for (i = 0; i < 7 * ROOM; i++) m[i / ROOM][i % ROOM] = i * i % 11 - 5;
        if (held) recognize_hold(1);
        STEPS
        if (held) recognize_let_go();
    }
    for (i = 0; i < 7 * ROOM; i++)
        if (all[0][i / ROOM][i % ROOM] != all[1][i / ROOM][i % ROOM]) return 1;
    return 0;
}
"""
THREE_PRODUCTS = """
product(1, m[0], m[1], 0, m[2]);
product(1, m[2], m[3], 0, m[4]);
product(1, m[4], m[5], 0, m[6]);
"""
# With an alpha of zero the wrapper runs its loop, and so outdates the copy of m[2].
CPU_BETWEEN = """
product(1, m[0], m[1], 0, m[2]);
product(0, m[0], m[1], 2, m[2]);
product(1, m[2], m[3], 1, m[4]);
product(1, m[2], m[3], 1, m[4]);
"""
KERNEL_BETWEEN = """
product(1, m[0], m[1], 0, m[2]);
between(m[2], m[3]);
product(1, m[3], m[1], 0, m[4]);
between(m[4], m[0]);
"""


def chain(steps, kernel="0"):
    return CHAIN.replace("STEPS", steps).replace("KERNEL", kernel)


def cublas_program(folder, steps, *flags):
    return build(folder, single_file("cublas", GEMM, chain(steps)), *STRICT, *SANITIZE, *flags)


@pytest.mark.parametrize("ld", [10, 20])
def test_a_chain_uploads_each_input_once(tmp_path, standin_flags, ld):
    counts = fail_each_call(cublas_program(tmp_path, THREE_PRODUCTS, *standin_flags), ld)
    assert (counts["bytes_to_device"], counts["bytes_to_host"]) == (4 * MATRIX, 3 * MATRIX)


def test_what_the_cpu_writes_is_uploaded_again(tmp_path, standin_flags):
    counts = fail_each_call(cublas_program(tmp_path, CPU_BETWEEN, *standin_flags), 20)
    assert (counts["cublasDgemm_v2"], counts["bytes_to_device"]) == (3, 5 * MATRIX)
    assert counts["bytes_to_host"] == 2 * MATRIX


def random_steps():
    """A program, and the support code before it."""
    code = (HERE / "held.c").read_text() + RELEASE
    names = ("gemm", "gemv", "axpy", "dot")
    units = [Unit("device/bytes", ""), *(Unit(name, "d") for name in names)]
    units += [Unit("held", f"{name}:d") for name in names]
    rendered = templates_of("cublas")
    support = rendered.definitions(units, False, None, code)
    return rendered.declarations(units, False, code) + support + code


def test_host_accesses_between_routines_change_no_result(tmp_path, standin_flags):
    program = build(tmp_path, random_steps(), *SANITIZE, *standin_flags)
    counts, _ = counted(program, 0, 300, 30, **ALWAYS)
    assert min(counts[f"cublasD{name}_v2"] for name in ("gemm", "gemv", "axpy", "dot")) > 500
    assert counts["cudaMemset"] > 300
    assert fail_each_call(program, 7, 1, 24)["calls"] > 50


def mixed_program(folder, target, *flags):
    kernels = {"reverse": KERNELS["reverse"]}
    code = chain(KERNEL_BETWEEN, "held && @reverse")
    return build_kernels(folder, target, kernels, code, *flags, units=GEMM + UNITS)


def test_copies_do_not_pass_from_one_back_end_to_the_other(tmp_path, standin_flags):
    program = mixed_program(tmp_path, "cublas,opencl", *standin_flags, "-lOpenCL")
    counts, log = counted(program, 10, **LOGGED)
    assert (log.count("clEnqueueNDRangeKernel"), counts["bytes_to_device"]) == (2, 4 * MATRIX)


def test_kernels_and_cublas_share_their_copies(tmp_path, standin_flags):
    program = mixed_program(tmp_path, "cublas,cuda", *SANITIZE, *standin_flags)
    counts = fail_each_call(program, 10)
    assert (counts["cudaLaunchKernel"], counts["bytes_to_device"]) == (2, 2 * MATRIX)
