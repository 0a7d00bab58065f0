// Results that are appended to a vector, by themselves or in rows that the nest makes.
#include "support.h"
#include <stddef.h>
#include <valarray>
#include <vector>

typedef std::vector<double> Row;
typedef std::vector<Row> Table;

void sized(const Table &a, const Table &b, Table &c) {
    const size_t m = a.size();
    // expect: guarded matrix_matrix_product
    for (size_t i = 0; i < m; i++) {
        Row row(b[0].size(), 0.25);
        for (size_t k = 0; k < b.size(); k++)
            for (size_t j = 0; j < row.size(); j++) row[j] += a[i][k] * b[k][j];
        c.push_back(std::move(row));
    }
}

Table grown(const Table &a, const Table &b, int n) {
    Table c;
    // expect: guarded matrix_matrix_product
    for (size_t i = 0; i < a.size(); i++) {
        Row row;
        row.reserve(n);
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (size_t k = 0; k < b.size(); k++) sum += a[i][k] * b[k][j];
            row.push_back(sum > 0 ? sum : 0);
        }
        c.emplace_back(row);
    }
    return c;
}

std::vector<std::valarray<double>> resized(int m, int n, int p, const double *a, const double *b) {
    std::vector<std::valarray<double>> c;
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < m; i++) {
        std::valarray<double> row;
        row.resize(n);
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++) row[j] += a[i * p + k] * b[k * n + j];
        c.push_back(row);
    }
    return c;
}

void flat(int n, const Row &a, const Row &b, Row &c) {
    // expect: guarded matrix_matrix_product
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c.push_back(sum);
        }
}

// The pointer leads to what is appended.
void recurrence(int n, const Row &a, Row &c) {
    const double *last = c.data();
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            // expect: guarded dot_product
            for (int k = 0; k < n; k++) sum += a[i * n + k] * last[j * n + k];
            c.push_back(sum);
        }
}

static Row row(int width) { double *made = doubles(width); return Row(made, made + width); }
static Table table(int height, int width) {
    Table t;
    while (height--) t.push_back(row(width));
    return t;
}
template <class Rows> static void print(const Rows &t) {
    for (const auto &each : t) for (double value : each) show(value);
}

int main() {
    Table a = table(opaque(33), 33), b = table(33, 33), c = table(2, 3);
    sized(a, b, c), print(c);
    sized(a, b, a), print(a), print(grown(a, b, 31)), print(grown(a, b, 0));
    print(resized(30, 31, 32, doubles(30 * 32), doubles(32 * 31)));
    Row x = row(400), y = row(3), z = row(400);
    flat(20, x, x, y), flat(20, x, z, z);
    Row w = row(381);
    w.reserve(800), recurrence(20, x, w);
    print(Table{y, z, w});
}
