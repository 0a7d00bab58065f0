/* What a generated function gets its inputs from and gives its results to. See trial.c. */
#ifdef __cplusplus
extern "C" {
#endif

enum { LENGTH = 272 };
enum role { INPUT, OUTPUT, FACTOR, DIVISOR };

/* A type's size: negated if it is floating, plus 16 if it is unsigned. */
#define KIND(T) ((T)0.5 != 0 ? -(int)sizeof(T) : (int)sizeof(T) + 16 * ((T)-1 > 0))
#define KEEP(v) (KIND(__typeof__(v)) < 0 ? keep_real(#v, v) : keep_integer(#v, (long long)(v)))
#define TERM(e) ({ __typeof__((e) + 0) term_ = (e); note_term(term_); term_; })

void seed_inputs(unsigned seed);
int size_input(const char *name, int may_be_negative);
int small_input(const char *name, int low, int high);
double real_input(const char *name, int kind, enum role role);
long long integer_input(const char *name, int kind);
/* LENGTH elements of `members` numbers each. In some trials, shared arrays of one type overlap. */
void *array_input(const char *name, int kind, int members, enum role role, int shared);
void fill_array(const char *name, void *array, int kind, int length, enum role role);

void begin_trial(void);
void note_term(long double term);
void keep_real(const char *name, double value);
void keep_integer(const char *name, long long value);
void end_trial(void);

extern void (*const functions[])(void);

#ifdef __cplusplus
}
#endif
