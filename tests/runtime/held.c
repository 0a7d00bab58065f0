/* Random routines, fills, copies and host accesses on blocks of two arrays, in one device data region and
 * again with plain loops. The values are small integers, so the results must be the same.
 * It follows the support code, whose internal functions it calls.
 *
 * argv: the first seed, the number of seeds, and the number of steps for each. */
enum { LD = 12, ROOM = LD * LD };
static double all[2][2][ROOM], seen[2];
static unsigned state;
static int held;

static long pick(long count) { return (long)((state = state * 1103515245u + 12345u) >> 16) % count; }

static double *block(int array, long rows, long cols, long ld)
{
    return all[held][array] + pick(ROOM - (rows - 1) * ld - cols + 1);
}

static void host_block(double *at, long rows, long cols, long ld, int reads, int writes)
{
    recognize_piece piece = recognize_contiguous((long)(size_t)at, (long)(size_t)(at + (rows - 1) * ld + cols));
    long i;
    recognize_add_gaps(&piece, ld * 8, cols * 8);
    if (held) recognize_host_uses(piece, reads, writes);
    for (i = 0; i < rows * cols; i++) {
        double *each = at + i / cols * ld + i % cols;
        if (reads) seen[held] += (double)((long)*each % 1000 * (i + 1));
        if (writes) *each = reads ? (double)((long)*each % 3) : (double)(i % 3);
    }
}

static void step(void)
{
    const int to = (int)pick(2), overwrite = (int)pick(2), kind = (int)pick(9);
    const long m = 1 + pick(5), n = 1 + pick(5), k = 1 + pick(2), ld = pick(4) ? LD : 7, inc = 1 + pick(2);
    const double alpha = pick(8) ? (double)(2 * pick(2) - 1) : 0; /* zero keeps a call on the CPU */
    double *c = block(to, 6, 6, ld), *a = block(!to, 6, 6, ld), *b = block(!to, 6, 6, LD);
    if (kind == 0) (held ? recognize_held_dgemm : recognize_dgemm_loop)(m, n, k, alpha, a, ld, 1, b, 1, LD, overwrite, 1, c, ld, 1);
    if (kind == 1) (held ? recognize_held_dgemv : recognize_dgemv_loop)(m, k, alpha, a, 1, ld, b, inc, overwrite, -1, c, ld);
    if (kind == 2) (held ? recognize_held_daxpy : recognize_daxpy_loop)(m * n, alpha, a, 1, c, 1);
    if (kind == 3) seen[held] += (held ? recognize_held_ddot : recognize_ddot_loop)(m, a, inc, c, ld);
    if (kind == 4) (held ? recognize_memset : memset)(c, 0, (size_t)(m * n) * 8);
    if (kind == 5) (held ? recognize_memcpy : memcpy)(c, a, (size_t)(m * n) * 8);
    if (kind > 5) host_block(c, m, n, ld, kind != 6, kind != 7);
}

int main(int argc, char **argv)
{
    long seed, i;
    for (seed = atol(argv[1]); argc == 4 && seed < atol(argv[1]) + atol(argv[2]); seed++) {
        for (held = 0; held < 2; held++) {
            state = (unsigned)seed;
            for (i = 0; i < 2 * ROOM; i++) all[held][i / ROOM][i % ROOM] = (double)(pick(3) - 1);
            if (held) recognize_hold(10);
            for (i = 0; i < atol(argv[3]); i++) step();
            if (held) recognize_let_go();
        }
        for (i = 0; i < 2 * ROOM; i++)
            if (all[0][i / ROOM][i % ROOM] != all[1][i / ROOM][i % ROOM] || seen[0] != seen[1]) return 1;
    }
    return 0;
}
