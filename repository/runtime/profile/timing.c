/* The timing pass. Each thread keeps its timers in a file of its own, so none waits for another.
 * The first timer is the thread's: when it began, and in `total` its last look at the clock. */
#include "timing.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

#include "recognize_shared.h"

/* Reading the clock twice costs about 60 ns. So once a nest has run often, an execution that is
 * short stands for the next few. A prime number of them does not keep step with the program. */
enum { ALWAYS_TIMED = 2000, SHORT_NANOSECONDS = 4000, SAMPLED = 127, SHORTEST_SAMPLED = 1021 };

__thread struct recognize_thread recognize_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t ending;
static struct recognize_timer *spare; /* of threads that have ended, linked by `caller` */
static int files;
static long clock_cost;

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return recognize_timer_of(0)->recognize_total = time.tv_sec * 1000000000L + time.tv_nsec;
}

static void keep_for_another_thread(void *timers)
{
    pthread_mutex_lock(&lock);
    ((struct recognize_timer *)timers)->recognize_caller = spare;
    spare = timers;
    pthread_mutex_unlock(&lock);
    recognize_thread.recognize_timers = NULL;
}

static void after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    spare = NULL;
    recognize_new_thread();
}

static void prepare(void)
{
    pthread_key_create(&ending, keep_for_another_thread);
    pthread_atfork(NULL, NULL, after_fork);
}

void recognize_new_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int error = errno;
    char name[64];

    pthread_once(&once, prepare);
    pthread_mutex_lock(&lock);
    struct recognize_timer *timers = spare;
    if (timers) {
        spare = timers->recognize_caller;
    } else {
        snprintf(name, sizeof name, "timers.%d.%p.%d", (int)getpid(), (void *)&files, files);
        files++;
        timers = recognize_shared(name, (RECOGNIZE_LOOPS + 1) * sizeof *timers);
        /* A forked child leaves nests that its parent entered. */
        for (int loop = 1; loop <= RECOGNIZE_LOOPS; loop++) timers[loop].recognize_caller = timers;
    }
    pthread_mutex_unlock(&lock);
    pthread_setspecific(ending, timers);
    recognize_thread.recognize_timers = recognize_thread.recognize_running = timers;
    if (!timers->recognize_started) timers->recognize_started = now();
    errno = error;
}

void recognize_start(struct recognize_timer *timer)
{
    timer->recognize_started = now();
}

void recognize_stop(struct recognize_timer *timer)
{
    long last = recognize_thread.recognize_timers->recognize_total;
    long started = timer->recognize_started, weight = started ? timer->recognize_weight + 1 : 1;
    long elapsed = now() - (started ? started : last) - clock_cost;
    int is_sampled = timer->recognize_counts.recognize_executions > ALWAYS_TIMED && elapsed < SHORT_NANOSECONDS;

    /* One that took far longer than those before it was probably interrupted. */
    if (elapsed > 10 * SHORT_NANOSECONDS) weight = 1;
    timer->recognize_total += weight * elapsed;
    recognize_thread.recognize_running->recognize_inner += weight * elapsed;
    weight = !is_sampled ? 1 : elapsed < SHORT_NANOSECONDS / 16 ? SHORTEST_SAMPLED : SAMPLED;
    timer->recognize_skip = timer->recognize_weight = weight - 1;
    timer->recognize_started = 0;
}

/* Nothing tells which of the running nests a longjmp leaves, so all end here. One that goes on is
 * timed from the last look at the clock. */
static void leave_all(void)
{
    struct recognize_timer *timers = recognize_timer_of(0), *timer;
    while ((timer = recognize_thread.recognize_running) != timers) {
        recognize_thread.recognize_running = timer->recognize_caller;
        recognize_stop(timer);
        timer->recognize_caller = timers;
        timer->recognize_depth = 0;
        timer->recognize_skip = -1;
    }
}

#include "jumps.h"

__attribute__((constructor(101))) static void begin(void)
{
    recognize_timer_of(0);
    clock_cost = SHORT_NANOSECONDS;
    for (int trial = 0; trial < 16; trial++) {
        long before = now(), cost = now() - before;
        if (cost < clock_cost) clock_cost = cost;
    }
}

__attribute__((destructor(101))) static void end(void)
{
    leave_all();
    now();
}
