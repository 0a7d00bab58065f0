// A time loop, whose grids a device holds, and a template.
#include <cmath>
#include <utility>
#include <vector>

void relax(int steps, int n, double *now, double *next)
{
    for (int step = 0; step < steps; step++) {
        for (int i = 1; i < n - 1; i++) next[i] = (now[i - 1] + now[i] + now[i + 1]) / 3;
        std::swap(now, next);
    }
}

template <class T> T energy(const std::vector<T> &values)
{
    T sum = 0;
    for (std::size_t i = 0; i < values.size(); i++) sum += std::exp(values[i]);
    return sum;
}

int main()
{
    std::vector<double> now(500), next(500);
    now[250] = 1;
    relax(6, 500, now.data(), next.data());
    return energy(now) + energy(std::vector<float>(3000, 0.1f)) < 0;
}
