/* The stack of running loops. Time is a count of iterations (a `moment`), so the moment of an earlier
 * access tells which loop carries a dependence on it, and at what distance. One thread is tracked. */

enum { LEVELS = 16, RUNS = 1 << 14, MOST_BORN = 64, MOST_SCALARS = 16 };
enum { OUTERMOST, INNERMOST };

/* Successive iterations that each last `length` moments. A rectangular nest has one run a loop. */
struct run {
    moment start, length;
    uint32_t first;
};

struct level {
    moment entered, started, previous; /* the first, the current and the previous iteration */
    moment began;
    moment length;            /* of the iterations in the last run */
    uint32_t trips, ready[2]; /* `ready` as the loop was entered */
    unsigned own, outward;    /* its bit, and that with those of the levels around it */
    long number, slot;
    int runs, born, scalars;
    long loop, inner_trips;
    uintptr_t stack; /* what lies below belongs to the calls of one iteration */
    struct level *nest;
    int calls_nests;
    struct {
        uintptr_t address;
        size_t size;
    } variable[MOST_BORN];
    struct {
        uintptr_t address;
        int name;
    } scalar[MOST_SCALARS];
    struct run *run;
};

/* The first level is no loop; it holds every moment before the outermost one began. */
static struct level levels[LEVELS], *top = levels;
static moment now;
static long too_deep;                /* running loops that found no free level */
static uintptr_t nest_salt;          /* sets the sites of the innermost nest apart from all others */
static moment nest_began, all_began; /* of the innermost and the outermost nest */

/* The critical path counts iterations. `ready` is the longest chain of them that leads to a value
 * which the current one has read, in the OUTERMOST and the INNERMOST running nest. */
static uint32_t ready[2], longest[2];

static __thread int is_tracked __attribute__((tls_model("initial-exec")));
static int is_taken, has_given_up;

static struct loop_totals *totals_of(long loop)
{
    static struct loop_totals *totals;
    if (!totals) totals = shared_file("loops", 0, (RECOGNIZE_LOOPS + 1) * sizeof *totals);
    return &totals[loop];
}

/* The innermost loop that was already running. It is the carrier if it has since moved on. */
HOT struct level *level_at(moment then)
{
    struct level *level = top;
    while (then < level->entered) level--;
    return level;
}

/* The iterations since that moment, or 0 if its run has been dropped. */
__attribute__((noinline)) static long far_distance(const struct level *level, moment then)
{
    const struct run *run = level->run;
    if (then < run->start) return 0;
    for (int left = level->runs; left > 1; left -= left / 2)
        if (run[left / 2].start <= then) run += left / 2;
    return level->trips - run->first - (then - run->start) / run->length;
}

HOT long distance(const struct level *level, moment then)
{
    return then >= level->previous ? 1 : far_distance(level, then);
}

static void begin_run(struct level *level, moment length)
{
    if (!level->run) level->run = allocate(RUNS * sizeof *level->run);
    if (level->runs == RUNS) {
        level->runs /= 2;
        __real_memmove(level->run, level->run + RUNS / 2, RUNS / 2 * sizeof *level->run);
    }
    level->length = length;
    level->run[level->runs++] = (struct run){level->started, length, level->trips};
}

static void forget_variables(struct level *level)
{
    for (int at = 0; at < level->born; at++) forget(level->variable[at].address, level->variable[at].size);
    level->born = 0;
}

HOT void end_iteration(struct level *level)
{
    for (int path = OUTERMOST; path <= INNERMOST; path++) {
        if (ready[path] >= longest[path]) longest[path] = ready[path] + 1;
        ready[path] = level->ready[path];
    }
}

static void resume(const struct level *nest)
{
    nest_salt = (uintptr_t)nest->loop << 48 | nest->loop * 4099;
    nest_began = nest->began;
    all_began = levels[1].began;
}

/* A cell has room for two paths, so a nest between two others has none. */
static void end_nest(const struct level *level, struct loop_totals *totals)
{
    int is_outermost = level == levels + 1;
    if (level->trips && (is_outermost || !level->calls_nests)) {
        totals->measured++;
        totals->iterations += level->trips + level->inner_trips;
        totals->critical_path += longest[is_outermost ? OUTERMOST : INNERMOST];
    }
    if (is_outermost) {
        is_tracked = 0;
        __atomic_store_n(&is_taken, 0, __ATOMIC_RELEASE);
    } else {
        resume(level[-1].nest);
    }
}

static void pop(void)
{
    struct level *level = top--;
    struct loop_totals *totals = totals_of(level->loop);
    end_iteration(level);
    forget_variables(level);
    top->inner_trips += level->trips + level->inner_trips;
    totals->finished++;
    totals->work += level->trips + level->inner_trips;
    totals->trips += level->trips;
    if (level->trips > totals->most_trips) totals->most_trips = level->trips;
    if (level->nest == level) end_nest(level, totals);
}

static void push(long loop, int is_nest, uintptr_t stack)
{
    struct level *level = ++top;
    level->nest = is_nest ? level : level[-1].nest;
    if (is_nest) {
        ready[INNERMOST] = longest[INNERMOST] = 0;
        if (level == levels + 1) ready[OUTERMOST] = longest[OUTERMOST] = 0;
        else level[-1].nest->calls_nests = 1;
    }
    level->loop = loop;
    level->stack = stack;
    level->number = level - levels;
    level->own = 1u << level->number;
    level->outward = 2 * level->own - 1;
    level->slot = level->number % EARLIER_READS;
    level->began = ++now;
    /* Its header's first test precedes all its trips. */
    level->entered = level->previous = level->started = now + 1;
    level->ready[OUTERMOST] = ready[OUTERMOST];
    level->ready[INNERMOST] = ready[INNERMOST];
    level->trips = level->length = level->runs = level->born = level->scalars = 0;
    level->inner_trips = level->calls_nests = 0;
    if (is_nest) resume(level);
    totals_of(loop)->entered++;
}

/* Ends all tracking: the moments have run out, or this is a forked child that shares its parent's files. */
static void give_up(void)
{
    for (struct level *level = top; level > levels; level--) totals_of(level->loop)->missed++;
    has_given_up = 1;
    is_tracked = 0;
}

/* `number` is set to the loop's level, to 0 if it is not tracked, or to -1 if it is too deep. */
void recognize_enter(int loop, int is_nest, int *number)
{
    if (!is_tracked && is_nest && !has_given_up)
        is_tracked = !__atomic_exchange_n(&is_taken, 1, __ATOMIC_ACQUIRE);
    if (is_tracked && now > UINT32_MAX - 2) give_up();
    if (is_tracked && top < levels + LEVELS - 1) {
        push(loop, is_nest, STACK);
        *number = top->number;
    } else {
        __atomic_add_fetch(&totals_of(loop)->missed, 1, __ATOMIC_RELAXED);
        if (is_tracked) too_deep++;
        *number = -is_tracked;
    }
}

void recognize_leave(int *number)
{
    if (!is_tracked || !*number) return;
    if (*number < 0) too_deep--;
    else
        while (is_tracked && top >= levels + *number) pop();
}

HOT void next_iteration(struct level *level)
{
    end_iteration(level);
    level->previous = level->started;
    level->started = ++now;
    level->trips++;
}

__attribute__((noinline)) static int iterate_slowly(struct level *level, uintptr_t stack)
{
    moment length = now + 1 - level->started;
    if (now > UINT32_MAX - 2) {
        give_up();
    } else if (level->trips) {
        if (length != level->length) begin_run(level, length);
        forget_variables(level);
        next_iteration(level);
    } else {
        level->entered = level->previous = level->started = ++now;
        level->stack = stack;
        level->ready[OUTERMOST] = ready[OUTERMOST];
        level->ready[INNERMOST] = ready[INNERMOST];
        return level->trips = 1;
    }
    return 0;
}

/* Gives whether the iteration is the first. */
int recognize_iterate(int loop)
{
    if (UNLIKELY(!is_tracked || too_deep || top->loop != loop)) return 0;
    if (UNLIKELY(now + 1 - top->started != top->length || !top->trips || top->born || now > UINT32_MAX - 2))
        return iterate_slowly(top, STACK);
    next_iteration(top);
    return 0;
}

/* A variable that is declared during an iteration is gone when that ends. */
void recognize_born(const void *variable, size_t size)
{
    if (!is_tracked) return;
    for (int at = 0; at < top->born; at++)
        if (top->variable[at].address == (uintptr_t)variable && top->variable[at].size >= size) return;
    if (top->born == MOST_BORN) return; /* it may then seem to carry a dependence */
    top->variable[top->born].address = (uintptr_t)variable;
    top->variable[top->born++].size = size;
}

void recognize_name(const void *variable, int name)
{
    if (top->scalars == MOST_SCALARS) return;
    top->scalar[top->scalars].address = (uintptr_t)variable;
    top->scalar[top->scalars++].name = name;
}

static int name_at(uintptr_t address)
{
    for (struct level *level = top; level > levels; level--)
        for (int at = 0; at < level->scalars; at++)
            if (level->scalar[at].address == address) return level->scalar[at].name;
    return 0;
}

/* Nothing tells which of the running loops a longjmp leaves, so none is tracked further. */
static void leave_all(void)
{
    if (is_tracked) too_deep = 0;
    while (is_tracked) {
        totals_of(top->loop)->missed++;
        pop();
    }
}

__attribute__((constructor(101))) static void begin(void)
{
    totals_of(0);
    pthread_atfork(NULL, NULL, give_up);
}
