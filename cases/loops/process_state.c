/* Workers must not show in errno, the floating-point environment, signals or a forked child. */
#include "support.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static double x[100], y[100];
static int k[100];

void logs(int n) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) y[i] = log(x[i]);
}

void squares(int n) {
    // expect openmp: guarded parallel_loop
    // expect cuda opencl: refused no-implementation
    for (int i = 0; i < n; i++) y[i] = x[i] * x[i];
}

void integers(int n) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) k[i] = k[i] / 2 + i;
}

static void fill(double last) {
    for (int i = 0; i < opaque(99); i++) x[i] = 1.1;
    x[99] = last;
}

static int error_after(double last) {
    fill(last), errno = 0, logs(100);
    return errno;
}

static int overflows(double last) {
    fill(last), feclearexcept(FE_ALL_EXCEPT), squares(100);
    return fetestexcept(FE_OVERFLOW) != 0;
}

static int is_awaited(int signal) {
    sigset_t set;
    int got = 0;
    sigemptyset(&set), sigaddset(&set, signal), sigprocmask(SIG_BLOCK, &set, 0);
    kill(getpid(), signal), usleep(20000), sigwait(&set, &got);
    return got == signal;
}

int main(void) {
    int status;
    showi(error_after(-1)), showi(error_after(1)), showi(error_after(0));
    showi(overflows(1e200)), showi(overflows(1));
    fill(1.1), fesetround(FE_UPWARD), squares(100), showi(y[0] == y[99]);
    fesetround(FE_DOWNWARD), squares(100), showi(y[0] == y[99]);
    fesetround(FE_TONEAREST), squares(100);
    showi(is_awaited(SIGUSR1));
    if (fork() == 0) alarm(10), squares(100), _exit(0);
    wait(&status), showi(status);
    squares(100), showi(is_awaited(SIGUSR2));
    integers(100), showi(k[99]);
}
