#include <csetjmp>
#include <cstdio>
#include <thread>
#include <vector>

#include "objects.h"

struct Generator {
    unsigned state;
    unsigned next() { return state = state * 1103515245 + 12345; }
};

static void fill(Generator &generator, std::vector<double> &v)
{
    for (double &x : v) x = generator.next() % 10;
}

static void shift(Matrix &m, const Matrix &step)
{
    for (int i = 2; i < m.rows; i++)
        for (int j = 0; j < m.columns; j++) {
            if (i == 7) throw i;
            m(i, j) = m(i - 2, j) + step.get(j, i);
        }
}

static void divide(std::vector<double> &v, const std::vector<double> &w)
{
    for (size_t i = 1; i < v.size(); i++) v[i] = v[i - 1] / w[i / 2];
}

static std::jmp_buf back;

static void jumps(double *x)
{
    for (int i = 0;; i++)
        if ((x[i] += 1) && i == 5) std::longjmp(back, 1);
}

static void shared(double *x, bool starts)
{
    for (int i = 0; i < 2; i++) {
        x[i] += 1;
        if (starts) std::thread(shared, x + 2, false).join();
    }
}

constexpr int factorial(int n)
{
    int product = 1;
    for (int i = 2; i <= n; i++) product *= i;
    return product;
}

int main()
{
    static Matrix m(factorial(3) * 2), step(12);
    Generator generator{1};
    fill(generator, step.data);
    try {
        shift(m, step);
    } catch (int) {
    }
    if (!setjmp(back)) jumps(m.data.data());
    shared(m.data.data(), true);
    prefix(m.data.begin(), 100), prefix(step.data.data(), 10), divide(m.data, step.data);
    std::printf("result %a\n", m(8, 3));
}
