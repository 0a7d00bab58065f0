/* The timing pass. Each thread keeps its timers in a file of its own, so none waits for another.
 *
 * A nest is timed with the clock, until it proves to be short and frequent. Reading the clock would
 * then take longer than the nest, so a sampler thread looks at intervals whether it is running. */
#include "timing.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "recognize_shared.h"

enum { ALWAYS_TIMED = 2000, SHORT_NANOSECONDS = 4000, SAMPLE_NANOSECONDS = 200000 };

__thread struct recognize_thread *recognize_self;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t ending;
static struct recognize_thread *threads; /* a new thread takes over the file of one that has ended */
static pthread_t sampler;
static int files, needs_sampler, has_sampler, is_exiting;

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void add_time(struct recognize_timer *timers, long nest, long caller, long time)
{
    timers[nest].recognize_total += time;
    __atomic_add_fetch(&timers[caller].recognize_inner, time, __ATOMIC_RELAXED);
}

/* The thread moves on meanwhile, so its chain of callers may even seem to be a cycle. */
static void sample(struct recognize_thread *thread, long time)
{
    struct recognize_timer *timers = thread->recognize_timers;
    long nest = thread->recognize_leaf, caller = thread->recognize_running;
    for (int left = RECOGNIZE_LOOPS + 1; left && (nest || caller); left--) {
        if (timers[nest].recognize_is_sampled) add_time(timers, nest, caller, time);
        nest = caller;
        caller = timers[nest].recognize_caller;
    }
}

/* It ends with the last thread, or a program that leaves by pthread_exit would never end. */
static void *keep_sampling(void *unused)
{
    for (long last = now(), is_needed = 1; is_needed;) {
        nanosleep(&(struct timespec){0, SAMPLE_NANOSECONDS}, NULL);
        pthread_mutex_lock(&lock);
        long time = now() - last;
        last += time;
        is_needed = 0;
        for (struct recognize_thread *thread = threads; thread; thread = thread->recognize_next) {
            if (!thread->recognize_is_alive || is_exiting) continue;
            sample(thread, time);
            is_needed = 1;
        }
        has_sampler = is_needed;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

/* Returns whether there is one. It must take none of the program's signals. */
static int start_sampler(void)
{
    int error = errno;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&lock);
    needs_sampler = 1;
    int has_one = has_sampler =
        has_sampler || (!is_exiting && !pthread_create(&sampler, NULL, keep_sampling, NULL));
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return has_one;
}

static void end_thread(void *thread)
{
    pthread_mutex_lock(&lock);
    ((struct recognize_thread *)thread)->recognize_is_alive = 0;
    pthread_mutex_unlock(&lock);
    recognize_self = NULL;
}

static void after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    threads = NULL;
    needs_sampler = has_sampler = 0;
    recognize_new_thread();
}

static void prepare(void)
{
    pthread_key_create(&ending, end_thread);
    pthread_atfork(NULL, NULL, after_fork);
}

void recognize_new_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int error = errno;
    char name[64];

    pthread_once(&once, prepare);
    pthread_mutex_lock(&lock);
    struct recognize_thread *thread = threads;
    while (thread && thread->recognize_is_alive) thread = thread->recognize_next;
    if (!thread) {
        snprintf(name, sizeof name, "timers.%d.%p.%d", (int)getpid(), (void *)&files, files);
        files++;
        thread = recognize_shared(name, sizeof *thread);
        thread->recognize_began = thread->recognize_last_seen = now();
        thread->recognize_next = threads;
        threads = thread;
    }
    thread->recognize_is_alive = 1;
    thread->recognize_running = thread->recognize_leaf = 0;
    pthread_mutex_unlock(&lock);
    pthread_setspecific(ending, recognize_self = thread);
    if (needs_sampler) start_sampler();
    errno = error;
}

void recognize_start(int nest)
{
    recognize_self->recognize_timers[nest].recognize_started = recognize_self->recognize_last_seen = now();
}

/* A nest whose start was lost to a longjmp or a fork is timed from the last look at the clock. */
void recognize_stop(int nest)
{
    struct recognize_thread *self = recognize_self;
    struct recognize_timer *timer = &self->recognize_timers[nest];
    long started = timer->recognize_started ? timer->recognize_started : self->recognize_last_seen;
    long executions = timer->recognize_counts.recognize_executions;

    self->recognize_last_seen = now();
    add_time(self->recognize_timers, nest, self->recognize_running, self->recognize_last_seen - started);
    timer->recognize_started = 0;
    if (executions > ALWAYS_TIMED && timer->recognize_total < executions * SHORT_NANOSECONDS)
        timer->recognize_is_sampled = start_sampler();
}

/* Nothing tells which of the running nests a longjmp leaves, so all end here. */
static void leave_all(void)
{
    struct recognize_timer *timers = recognize_timer_of(0);
    recognize_self->recognize_leaf = 0;
    for (int nest; (nest = recognize_self->recognize_running) != 0;) {
        timers[nest].recognize_depth = 1;
        recognize_leave(&nest);
        timers[nest].recognize_caller = 0;
    }
}

#include "jumps.h"

__attribute__((constructor(101))) static void begin(void)
{
    recognize_timer_of(0);
}

/* The sampler must be gone before a shared library that holds its code is unloaded. */
__attribute__((destructor(101))) static void end(void)
{
    leave_all();
    recognize_self->recognize_last_seen = now();
    pthread_mutex_lock(&lock);
    int must_wait = has_sampler;
    is_exiting = 1;
    pthread_mutex_unlock(&lock);
    if (must_wait) pthread_join(sampler, NULL);
}
