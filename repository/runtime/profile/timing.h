/* The marks of the timing pass. Every file of the program starts with this one, so it is valid C89
 * and C++98, and takes no name without the prefix. */
#if !defined RECOGNIZE_TIMING_H && !defined __ASSEMBLER__
#define RECOGNIZE_TIMING_H
#pragma GCC system_header
#ifdef __cplusplus
extern "C" {
#endif

#define RECOGNIZE_INLINE static __inline__ __attribute__((__always_inline__, __unused__))
#define RECOGNIZE_UNTIL(leave) __attribute__((__cleanup__(leave)))

struct recognize_counts {
    long recognize_executions, recognize_trips, recognize_most;
};

/* A thread has one for each loop. Only a nest's outermost loop uses more than the counts. */
struct recognize_timer {
    struct recognize_counts recognize_counts;
    long recognize_started, recognize_total, recognize_inner; /* in nanoseconds */
    long recognize_depth;                                     /* of recursion */
    long recognize_is_sampled;
    long recognize_caller; /* the nest that it runs in */
};

/* Loops are numbered from 1, and 0 stands for none. */
struct recognize_thread {
    long recognize_began, recognize_last_seen;
    volatile long recognize_running, recognize_leaf; /* the innermost nest that calls, and one that does not */
    long recognize_is_alive;
    struct recognize_thread *recognize_next;
    struct recognize_timer recognize_timers[RECOGNIZE_LOOPS + 1];
};

extern __thread struct recognize_thread *recognize_self __attribute__((__tls_model__("initial-exec")));

void recognize_new_thread(void) __attribute__((__cold__, __nothrow__));
void recognize_start(int) __attribute__((__cold__, __nothrow__));
void recognize_stop(int) __attribute__((__cold__, __nothrow__));

RECOGNIZE_INLINE struct recognize_timer *recognize_timer_of(int recognize_loop)
{
    if (!recognize_self) recognize_new_thread();
    return recognize_self->recognize_timers + recognize_loop;
}

RECOGNIZE_INLINE int recognize_enter(int recognize_loop)
{
    struct recognize_timer *recognize_t = recognize_timer_of(recognize_loop);
    if (recognize_t->recognize_depth++ == 0) {
        if (!recognize_t->recognize_is_sampled) recognize_start(recognize_loop);
        recognize_t->recognize_caller = recognize_self->recognize_running;
        recognize_self->recognize_running = recognize_loop;
    }
    return recognize_loop;
}

RECOGNIZE_INLINE void recognize_leave(int *recognize_loop)
{
    struct recognize_timer *recognize_t = recognize_timer_of(*recognize_loop);
    if (--recognize_t->recognize_depth > 0) return;
    recognize_t->recognize_depth = 0; /* a longjmp or a fork may have lost the entry */
    recognize_self->recognize_running = recognize_t->recognize_caller;
    if (!recognize_t->recognize_is_sampled) recognize_stop(*recognize_loop);
}

/* A leaf is a nest that calls nothing, so it needs no stack of callers. */
RECOGNIZE_INLINE int recognize_enter_leaf(int recognize_loop)
{
    if (!recognize_timer_of(recognize_loop)->recognize_is_sampled) recognize_start(recognize_loop);
    recognize_self->recognize_leaf = recognize_loop;
    return recognize_loop;
}

RECOGNIZE_INLINE void recognize_leave_leaf(int *recognize_loop)
{
    recognize_self->recognize_leaf = 0;
    if (!recognize_self->recognize_timers[*recognize_loop].recognize_is_sampled)
        recognize_stop(*recognize_loop);
}

/* Loops are counted in local variables, which the compiler keeps in registers or folds away, and
 * those are added to the thread's counts as the nest ends. */
struct recognize_sum {
    int recognize_loop;
    struct recognize_counts recognize_counts;
};

struct recognize_execution {
    struct recognize_counts *recognize_sum;
    long recognize_trips;
};

RECOGNIZE_INLINE void recognize_add(
    struct recognize_counts *recognize_to, struct recognize_counts recognize_more)
{
    recognize_to->recognize_executions += recognize_more.recognize_executions;
    recognize_to->recognize_trips += recognize_more.recognize_trips;
    if (recognize_more.recognize_most > recognize_to->recognize_most)
        recognize_to->recognize_most = recognize_more.recognize_most;
}

RECOGNIZE_INLINE void recognize_end_execution(struct recognize_execution *recognize_e)
{
    struct recognize_counts recognize_one;
    recognize_one.recognize_executions = 1;
    recognize_one.recognize_trips = recognize_one.recognize_most = recognize_e->recognize_trips;
    recognize_add(recognize_e->recognize_sum, recognize_one);
}

RECOGNIZE_INLINE void recognize_end_sum(struct recognize_sum *recognize_s)
{
    recognize_add(
        &recognize_timer_of(recognize_s->recognize_loop)->recognize_counts, recognize_s->recognize_counts);
}

#define RECOGNIZE_NEST(loop) int recognize_nest_##loop RECOGNIZE_UNTIL(recognize_leave) = recognize_enter(loop);
#define RECOGNIZE_LEAF(loop) \
    int recognize_nest_##loop RECOGNIZE_UNTIL(recognize_leave_leaf) = recognize_enter_leaf(loop);
#define RECOGNIZE_SUM(loop) \
    struct recognize_sum recognize_sum_##loop RECOGNIZE_UNTIL(recognize_end_sum) = {loop, {0, 0, 0}};
#define RECOGNIZE_LOOP(loop) \
    struct recognize_execution recognize_loop_##loop RECOGNIZE_UNTIL(recognize_end_execution) = { \
        &recognize_sum_##loop.recognize_counts, 0};
#define RECOGNIZE_TRIP(loop) recognize_loop_##loop.recognize_trips++;

#ifdef __cplusplus
}
#endif
#endif
