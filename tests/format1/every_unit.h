/* recognize: begin declarations, format 1, for cublas,cuda,openmp: asum:d axpy:d cache_panel conjugate
 * contract:d contract_loops contract_pays convolve:d cuda_run dot:d dot:z finite_tensor finite_vector gemm:d
 * gemm:real gemm_by_gemv:d gemv:d gemv_by_dot:d ger:d ger2:d guard hold iamax:d kernel length lu:d overwrite
 * padded panels:cs pays potrf:d pragma real row_parts row_values rows same same_kind scal:d scratch_panel
 * search:d search_numbers:d sizes_fit sparse_columns:d sparse_rows:d sparse_structure sum:d symm:d symv:d
 * syr2k:d syrk:d transpose:d trmm:d trmm_in_place:d trmv:d trmv_in_place:d trsm:d trsm:real trsv:d tuned_asum:d
 * tuned_bits tuned_dot:d tuned_gemm:d tuned_gemv:d tuned_search:d tuned_sum:d values vector_copy:d worthwhile */
#ifdef __cplusplus
extern "C" {
#endif
int recognize_pays(double, double);
double recognize_dasum(long, const double *, long);
void recognize_daxpy(long, double, const double *, long, double *, long);
long recognize_cache_lines(long, double);
#define RECOGNIZE_AS_IS 0
#define RECOGNIZE_CONJUGATE 1
#define RECOGNIZE_UPDATE 0    /* add beta times the old result */
#define RECOGNIZE_OVERWRITE 1 /* never read the old result */
/* Whether a batch of m x n x k products is worth a wrapper's time. Then come the length of sums
 * that are adjacent in memory, the reuse of each element that is needed, and the least work. */
#define RECOGNIZE_PRODUCTS_PAY(batch, m, n, k, adjacent, reuse, work) \
    recognize_products_pay(__builtin_constant_p((n) * (k)), batch, m, n, k, adjacent, reuse, work)
int recognize_products_pay(int, double, double, double, double, double, double, double);
#define RECOGNIZE_ROW_LOOP(n, a, c) 0, (long)(n), (long)(a), 0L, (long)(c)
#define RECOGNIZE_COLUMN_LOOP(n, b, c) 1, (long)(n), 0L, (long)(b), (long)(c)
#define RECOGNIZE_SUM_LOOP(n, a, b) 2, (long)(n), (long)(a), (long)(b), 0L
#define RECOGNIZE_BATCH_LOOP(n, a, b, c) 3, (long)(n), (long)(a), (long)(b), (long)(c)
void recognize_dcontract(double, const double *, const double *, int, double, double *,
    int, ...);
void recognize_dconvolve(double, const double *, const double *, int, double, double *,
    int, ...);
#ifndef RECOGNIZE_MARK
#define RECOGNIZE_PLAIN 0
#define RECOGNIZE_MASKED 1
#define RECOGNIZE_RESIDENT 2
#define RECOGNIZE_PARTIALS 1024
#define RECOGNIZE_ANY_GROUPS 0x400000L
#define RECOGNIZE_UNEVEN (-1)
#define RECOGNIZE_VALUE(type, name, i) __attribute__((__unused__)) type name = *(type *)recognize_values[i]
#define RECOGNIZE_ARRAY(type, name, i) __attribute__((__unused__)) type *name = (type *)recognize_values[i]
#define RECOGNIZE_MARK(array, offset) (void)0
#endif
struct recognize_job;
struct recognize_job *recognize_begin(const char *, double, void (*)(void *const *));
void recognize_touches(struct recognize_job *, const void *, unsigned long);
void recognize_pass_value(struct recognize_job *, const void *, unsigned long);
void recognize_pass_array(struct recognize_job *, const void *, unsigned long, long, long, int);
void recognize_reads(struct recognize_job *, long, long, long, long, long, long, long);
void recognize_writes(struct recognize_job *, long, long, long, long, long, long, long);
void recognize_pass_result(struct recognize_job *, void *, unsigned long, int);
void recognize_grid(struct recognize_job *, int, long, long, long, int, int, long);
#ifdef __cplusplus
#define RECOGNIZE_EXTERN extern "C"
#else
#define RECOGNIZE_EXTERN extern
#endif
long recognize_cuda_run(struct recognize_job *, int (*)(const unsigned *, void **));
double recognize_ddot(long, const double *, long, const double *, long);
void recognize_zdot(long, const void *, long, int, const void *, long, int, void *);
#define RECOGNIZE_ALL_NONZERO(p, m, one, n, other) recognize_all(0, p, sizeof *(p), m, one, n, other)
#define RECOGNIZE_ALL_FINITE(p, m, one, n, other) recognize_all(1, p, sizeof *(p), m, one, n, other)
#define RECOGNIZE_ALL_LINES_USED(p, m, one, n, other) \
    recognize_lines_used(0, p, sizeof *(p), m, one, n, other)
int recognize_all(int, const void *, unsigned long, long, long, long, long);
int recognize_lines_used(const unsigned long *, const void *, unsigned long,
    long, long, long, long);
#define RECOGNIZE_SIDE(count, stride) (long)(count), (long)(stride)
int recognize_finite_tensor(const void *, unsigned long, int, ...);
int recognize_finite_vector(const void *, unsigned long, long, long);
void recognize_dgemm(long, long, long, double, const double *, long, long,
    const double *, long, long, int, double, double *, long, long);
#define RECOGNIZE_SIZEOF(e) sizeof(char[sizeof((e) + 1.0f) == sizeof(e) \
    && sizeof((e) + 1L) == sizeof(e) && sizeof((e) < 0) > 0 ? (int)sizeof(e) : -1])
void recognize_gemm(unsigned long, long, long, long, long double, const void *, long, long,
    const void *, long, long, int, long double, void *, long, long);
void recognize_dgemm_by_gemv(long, long, long, double, const double *, long, long,
    const double *, long, long, int, double, double *, long, long);
void recognize_dgemv(long, long, double, const double *, long, long, const double *, long,
    int, double, double *, long);
void recognize_dgemv_by_dot(long, long, double, const double *, long, long,
    const double *, long, int, double, double *, long);
void recognize_dger(long, long, double, const double *, long, const double *, long,
    double *, long, long);
void recognize_dger2(long, long, double, const double *, long, const double *, long, double,
    const double *, long, const double *, long, double *, long, long);
#ifndef RECOGNIZE_SPAN
#define RECOGNIZE_SPAN(p, m, one, n, other) \
    recognize_span((unsigned long)(p), sizeof *(p), m, one, n, other)
typedef struct { unsigned long recognize_low, recognize_high; } recognize_range;
#endif
recognize_range recognize_span(unsigned long, unsigned long, long, long, long, long);
recognize_range recognize_widen(recognize_range, unsigned long, long, long);
int recognize_apart(recognize_range, recognize_range);
#define RECOGNIZE_HOLDS 1
void recognize_hold(double);
void recognize_sync(void);
void recognize_let_go(void);
void recognize_lend(recognize_range, int);
void recognize_return(void);
long recognize_diamax(long, const double *, long);
#define RECOGNIZE_LENGTH(a) ((long)(sizeof(a) / sizeof((a)[0])))
#define RECOGNIZE_NON_UNIT 0
#define RECOGNIZE_UNIT 1 /* the diagonal is taken to be ones */
void recognize_dtrsv(long, const double *, long, long, int, double *, long);
void recognize_dtrsm(long, long, const double *, long, long, int, double *, long, long);
void recognize_dlu(long, double *, long, long, double *, long, long);
long recognize_scratch_lines(long, double);
void *recognize_reserve(long, double);
void recognize_release(void *);
#define RECOGNIZE_WITH_DIAGONAL 0
#define RECOGNIZE_NO_DIAGONAL 1 /* the diagonal is left alone */
void recognize_dsyrk(long, long, double, const double *, long, long, int, int, double,
    double *, long, long);
void recognize_dpotrf(long, double *, long, long);
void recognize_log_threads(const char *);
int recognize_worthwhile(double);
#ifndef RECOGNIZE_NO_ROWS
typedef struct {
    long recognize_count, recognize_stride;
    unsigned long recognize_size, recognize_bytes, *recognize_at, *recognize_sorted;
    void *recognize_data, *recognize_copy;
} recognize_rows;
#define RECOGNIZE_NO_ROWS {0, 0, 0, 0, 0, 0, 0, 0}
#endif
int recognize_rows_open(recognize_rows *, long, long, unsigned long);
int recognize_rows_distinct(recognize_rows *);
int recognize_rows_avoid(recognize_rows *, recognize_range);
int recognize_rows_apart(recognize_rows *, const recognize_rows *);
int recognize_rows_reserve(recognize_rows *, double);
void recognize_rows_pack(const recognize_rows *);
void recognize_rows_unpack(const recognize_rows *);
void recognize_rows_close(recognize_rows *);
#define RECOGNIZE_PACK_WHOLE 0
#define RECOGNIZE_PACK_LOWER 1
#define RECOGNIZE_PACK_STRICT 2
#define RECOGNIZE_PACK_UPPER 3
void recognize_rows_pack_part(const recognize_rows *, int, const void *, long, long, long, long);
void recognize_rows_unpack_part(const recognize_rows *, int, const void *, long, long, long, long);
#define RECOGNIZE_ROWS_NONZERO(rows) recognize_rows_all(0, rows)
#define RECOGNIZE_ROWS_FINITE(rows) recognize_rows_all(1, rows)
#define RECOGNIZE_ROWS_LINES_USED(rows) recognize_rows_all(2, rows)
int recognize_rows_all(int, const recognize_rows *);
#define RECOGNIZE_SAME(t, u) (sizeof(t) == sizeof(u) && (t)0.5f != (t)0.0f)
#define RECOGNIZE_SAME_KIND(x, t) \
    (((__typeof__((x) + 0))0.5 > 0) == ((t)0.5 > 0) && sizeof((x) + 0) <= sizeof(t))
void recognize_dscal(long, double, double *, long);
#define RECOGNIZE_SMALLEST 0
#define RECOGNIZE_LARGEST 1
#define RECOGNIZE_BY_VALUE 0
#define RECOGNIZE_BY_MAGNITUDE 1
#define RECOGNIZE_FIRST 0
#define RECOGNIZE_LAST 1 /* of equal elements */
long recognize_dsearch(long, const double *, long, int, int, int);
int recognize_sizes_fit(const unsigned long *, long);
#define RECOGNIZE_INTO_DENSE 0
#define RECOGNIZE_INTO_INDEXED 1
int recognize_sparse_safe(int, long, const void *, unsigned long, const void *,
    unsigned long, const void *, unsigned long, const void *, long, const void *, long);
void recognize_dsparse_columns(long, double, const void *, unsigned long,
    const void *, unsigned long, const double *, const double *, long, double *, long);
void recognize_dsparse_rows(long, double, const void *, unsigned long,
    const void *, unsigned long, const double *, const double *, long, int, double,
    double *, long);
double recognize_dsum(long, const double *, long);
void recognize_dsymv(long, double, const double *, long, long, const double *, long,
    int, double, double *, long);
void recognize_dsymm(long, long, double, const double *, long, long,
    const double *, long, long, int, double, double *, long, long);
void recognize_dsyr2k(long, long, double, const double *, long, long,
    const double *, long, long, int, int, double, double *, long, long);
void recognize_dtranspose(long, long, const double *, long, long, double *, long, long);
void recognize_dtrmv_in_place(long, const double *, long, long, int, double *, long);
void recognize_dtrmm_in_place(long, long, const double *, long, long, int,
    double *, long, long);
void recognize_dtrmm(long, long, double, const double *, long, long,
    const double *, long, long, int, double, double *, long, long);
void recognize_dtrmv(long, double, const double *, long, long, const double *, long,
    int, double, double *, long);
void recognize_trsm(unsigned long, long, long, const void *, long, long, int,
    void *, long, long);
double recognize_tuned_dasum(long, const double *, long);
#ifndef RECOGNIZE_BITS
typedef unsigned __attribute__((__may_alias__)) recognize_bits32;
typedef unsigned long __attribute__((__may_alias__)) recognize_bits64;
#define RECOGNIZE_BITS(type, p) \
    ((void)sizeof(char[sizeof *(p) == sizeof(type) && sizeof(*(p) % 2) > 0 ? 1 : -1]), (type *)(p))
#define RECOGNIZE_IS_SIGNED(e) ((__typeof__(e))-1 < 1)
#endif
double recognize_tuned_ddot(long, const double *, long, const double *, long);
void recognize_tuned_dgemm(long, long, long, double, const double *, long, long,
    const double *, long, long, int, double, double *, long, long);
void recognize_tuned_dgemv(long, long, double, const double *, long, long,
    const double *, long, int, double, double *, long);
long recognize_tuned_dsearch(long, const double *, long, int, int, int);
double recognize_tuned_dsum(long, const double *, long);
void recognize_dvector_copy(long, const double *, long, double *, long);
#ifdef __cplusplus
}
#endif
/* recognize: end */
