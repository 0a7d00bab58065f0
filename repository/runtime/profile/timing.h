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
    long recognize_skip;                                      /* executions to go before one is timed */
    long recognize_weight;                                    /* executions that the timed one stands for */
    struct recognize_timer *recognize_caller;
};

struct recognize_thread {
    struct recognize_timer *recognize_timers, *recognize_running;
};

extern __thread struct recognize_thread recognize_thread __attribute__((__tls_model__("initial-exec")));

void recognize_new_thread(void) __attribute__((__cold__, __nothrow__));
void recognize_start(struct recognize_timer *) __attribute__((__cold__, __nothrow__));
void recognize_stop(struct recognize_timer *) __attribute__((__cold__, __nothrow__));

RECOGNIZE_INLINE struct recognize_timer *recognize_timer_of(int recognize_loop)
{
    if (!recognize_thread.recognize_timers) recognize_new_thread();
    return recognize_thread.recognize_timers + recognize_loop;
}

RECOGNIZE_INLINE int recognize_enter(int recognize_loop)
{
    struct recognize_timer *recognize_t = recognize_timer_of(recognize_loop);
    if (recognize_t->recognize_depth++ == 0) {
        recognize_t->recognize_caller = recognize_thread.recognize_running;
        recognize_thread.recognize_running = recognize_t;
        if (--recognize_t->recognize_skip < 0) recognize_start(recognize_t);
    }
    return recognize_loop;
}

RECOGNIZE_INLINE void recognize_leave(int *recognize_loop)
{
    struct recognize_timer *recognize_t = recognize_timer_of(*recognize_loop);
    if (--recognize_t->recognize_depth > 0) return;
    recognize_t->recognize_depth = 0; /* a longjmp or a fork may have lost the entry */
    recognize_thread.recognize_running = recognize_t->recognize_caller;
    if (recognize_t->recognize_skip < 0) recognize_stop(recognize_t);
}

/* A nest that calls nothing is no caller, and does not recur. */
RECOGNIZE_INLINE int recognize_enter_leaf(int recognize_loop)
{
    struct recognize_timer *recognize_t = recognize_timer_of(recognize_loop);
    recognize_t->recognize_depth = 1;
    if (--recognize_t->recognize_skip < 0) recognize_start(recognize_t);
    return recognize_loop;
}

RECOGNIZE_INLINE void recognize_leave_leaf(int *recognize_loop)
{
    struct recognize_timer *recognize_t = recognize_thread.recognize_timers + *recognize_loop;
    recognize_t->recognize_depth = 0;
    if (recognize_t->recognize_skip < 0) recognize_stop(recognize_t);
}

/* Loops are counted in local variables, which the compiler keeps in registers or folds away, and
 * those are added to the thread's counts as the nest ends. */
struct recognize_sum {
    int recognize_loop, recognize_nest;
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
    struct recognize_timer *recognize_t = recognize_timer_of(recognize_s->recognize_loop);
    recognize_add(&recognize_t->recognize_counts, recognize_s->recognize_counts);
    /* A long execution among short ones must not go untimed. */
    if (recognize_s->recognize_counts.recognize_trips > 20000)
        recognize_timer_of(recognize_s->recognize_nest)->recognize_skip = -1;
}

#define RECOGNIZE_NEST(loop) int recognize_nest_##loop RECOGNIZE_UNTIL(recognize_leave) = recognize_enter(loop);
#define RECOGNIZE_LEAF(loop) \
    int recognize_nest_##loop RECOGNIZE_UNTIL(recognize_leave_leaf) = recognize_enter_leaf(loop);
#define RECOGNIZE_SUM(loop, nest) \
    struct recognize_sum recognize_sum_##loop RECOGNIZE_UNTIL(recognize_end_sum) = {loop, nest, {0, 0, 0}};
#define RECOGNIZE_LOOP(loop) \
    struct recognize_execution recognize_loop_##loop RECOGNIZE_UNTIL(recognize_end_execution) = { \
        &recognize_sum_##loop.recognize_counts, 0};
#define RECOGNIZE_TRIP(loop) recognize_loop_##loop.recognize_trips++;

#ifdef __cplusplus
}
#endif
#endif
