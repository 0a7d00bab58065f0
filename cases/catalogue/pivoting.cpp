// goal: gaussian_elimination_r
// goal: partial_pivoting_r
#include "support.h"
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

typedef std::vector<std::vector<double>> Matrix;

void as_lapack(int n, double *a, int *partner) {
    // expect: guarded gaussian_elimination
    for (int k = 0; k < n; k++) {
        int p = k;
        for (int i = k + 1; i < n; i++)
            if (std::fabs(a[i * n + k]) >= std::fabs(a[p * n + k])) p = i;
        partner[k] = p;
        for (int j = 0; j < n; j++) std::swap(a[k * n + j], a[p * n + j]);
        if (a[k * n + k] != 0) {
            const double inverse = 1 / a[k * n + k];
            for (int i = k + 1; i < n; i++) a[i * n + k] *= inverse;
            for (int j = k + 1; j < n; j++)
                for (int i = k + 1; i < n; i++) a[i * n + j] -= a[i * n + k] * a[k * n + j];
        }
    }
}

int by_pointers(double **a, int n, double tolerance, int *order) {
    int i, j, k, best, swaps = 0;
    double largest, size, *row;
    // expect: guarded gaussian_elimination
    for (k = 0; k < n; k++) {
        largest = 0;
        best = k;
        for (i = k; i < n; i++)
            if ((size = fabs(a[i][k])) > largest) largest = size, best = i;
        if (largest < tolerance) return -1 - k;
        if (best != k) {
            j = order[k], order[k] = order[best], order[best] = j;
            row = a[k];
            a[k] = a[best];
            a[best] = row;
            swaps++;
        }
        for (i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
        }
    }
    return swaps;
}

double with_right_side(Matrix &a, std::vector<double> &b) {
    const size_t n = a.size();
    double determinant = 1;
    // expect: guarded gaussian_elimination
    for (size_t k = 0; k < n; k++) {
        size_t p = k;
        for (size_t i = k + 1; i < n; i++)
            if (std::abs(a[i][k]) > std::abs(a[p][k])) p = i;
        if (std::abs(a[p][k]) <= 1e-12) throw std::runtime_error("singular");
        std::swap(a[k], a[p]);
        std::swap(b[k], b[p]);
        determinant *= p == k ? a[k][k] : -a[k][k];
        for (size_t i = k + 1; i < n; i++) {
            const double factor = a[i][k] / a[k][k];
            b[i] -= factor * b[k];
            for (size_t j = k; j < n; j++) a[i][j] -= factor * a[k][j];
        }
    }
    return determinant;
}

static void swap_rows(float *m, int width, int one, int other, int from) {
    if (one == other) return;
    float *x = m + one * width, *y = m + other * width;
    // expect: refused not-worthwhile
    for (int j = from; j < width; j++) {
        const float held = x[j];
        x[j] = y[j];
        y[j] = held;
    }
}

bool augmented(int n, float *m) {
    bool is_regular = true;
    // expect: guarded gaussian_elimination
    for (int k = 0; k < n - 1; k++) {
        float pivot = m[k * (n + 1) + k];
        int p = k;
        for (int i = k + 1; i < n; i++)
            if (fabsf(m[i * (n + 1) + k]) > fabsf(pivot)) {
                pivot = m[i * (n + 1) + k];
                p = i;
            }
        if (pivot == 0) {
            is_regular = false;
            break;
        }
        swap_rows(m, n + 1, k, p, k);
        for (int i = k + 1; i < n; i++) {
            const float c = -m[i * (n + 1) + k] / pivot;
            for (int j = k + 1; j <= n; j++) m[i * (n + 1) + j] += c * m[k * (n + 1) + j];
            m[i * (n + 1) + k] = 0;
        }
    }
    return is_regular;
}

int cholesky(int n, const double *a, double *l) {
    // expect: guarded cholesky
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int k = 0; k < j; k++) sum += l[i * n + k] * l[j * n + k];
            if (i == j) {
                const double rest = a[i * n + i] - sum;
                if (rest <= 0) return i + 1;
                l[i * n + i] = sqrt(rest);
            } else
                l[i * n + j] = (a[i * n + j] - sum) / l[j * n + j];
        }
        for (int j = i + 1; j < n; j++) l[i * n + j] = 0;
    }
    return 0;
}

int doolittle(int n, const double *a, double *l, double *u) {
    // expect: guarded lu
    for (int i = 0; i < n; i++) {
        for (int j = i; j < n; j++) {
            double sum = a[i * n + j];
            for (int k = 0; k < i; k++) sum -= l[i * n + k] * u[k * n + j];
            u[i * n + j] = sum;
        }
        if (fabs(u[i * n + i]) < 1e-9) return i + 1;
        l[i * n + i] = 1;
        for (int j = i + 1; j < n; j++) {
            double sum = a[j * n + i];
            for (int k = 0; k < i; k++) sum -= l[j * n + k] * u[k * n + i];
            l[j * n + i] = sum / u[i * n + i];
        }
    }
    return 0;
}

enum { N = 21, RANDOM = 0, TIES, TWIN_ROWS, NOT_A_NUMBER };

static double *matrix(int kind) {
    double *a = doubles(N * N);
    for (int i = 0; kind == TIES && i < N; i++) a[i * N] = i % 3 ? 2 : -2;
    for (int j = 0; kind == TWIN_ROWS && j < N; j++) a[17 * N + j] = a[2 * N + j];
    if (kind == NOT_A_NUMBER) a[12 * N + 10] = not_a_number();
    return a;
}

int main() {
    const int n = opaque(N);
    for (int kind = RANDOM; kind <= NOT_A_NUMBER; kind = opaque(kind + 1)) {
        as_lapack(n, matrix(kind), ints(N));

        double *flat = matrix(kind), *table[N];
        for (int i = 0; i < N; i++) table[i] = flat + opaque(i * 5 % N) * N;
        showi(by_pointers(table, n, 1e-300, ints(N)));
        for (int i = 0; i < N; i++) showi(table[i] - flat);

        Matrix a;
        flat = matrix(kind);
        for (int i = 0; i < N; i++) a.emplace_back(flat + i * N, flat + i * N + N);
        std::vector<double> b(flat, flat + N);
        try {
            show(with_right_side(a, b));
        } catch (const std::runtime_error &) {
            showi(-1);
        }
        for (int i = 0; i < N; i++) show(b[i]), show(a[i][N - 1]), show(1 + a[i][1]);
    }
    showi(augmented(opaque(10), floats(110)));
    for (int bad = 0; bad < 2; bad = opaque(bad + 1)) {
        double *a = dominant(N);
        for (int j = 0; bad && j < N; j++) a[15 * N + j] = 0;
        showi(cholesky(n, a, doubles(N * N)));
        showi(doolittle(n, a, doubles(N * N), doubles(N * N)));
    }
}
