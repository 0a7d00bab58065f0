// Small structs and std::array are copied, declared, passed and returned as numbers are.
#include "support.h"
#include <array>
#include <cmath>
#include <limits>

struct Vec {
    double x, y, z;
    Vec(double a = 0, double b = 0.0, double c = 0) : x(a), y(b), z(c) {}
    Vec operator-(const Vec &o) const { return Vec(x - o.x, y - o.y, z - o.z); }
    Vec operator*(double s) const { return {x * s, y * s, z * s}; }
    Vec &operator+=(const Vec &o) { x += o.x; y += o.y; z += o.z; return *this; }
    double dot(const Vec &o) const { return x * o.x + y * o.y + z * o.z; }
};
inline Vec operator+(Vec a, const Vec &b) { return a += b; }
static Vec cross(const Vec &a, const Vec &b) {
    return Vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
struct Ray { Vec from, along; double weight = 2; };

void operators(int n, Vec *p, const double *mass, Vec *force) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        Vec total;
        for (int j = 0; j < n; j++) {
            const Vec gap = p[j] - p[i];
            total += gap * (mass[j] / (gap.dot(gap) + 0.5));
        }
        force[i] = total;
    }
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) p[i] = cross(p[i], force[i] + Vec(1));
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        Ray ray{p[i], Vec(0, 1, mass[i])};
        const Vec &end = mass[i] > 0 ? ray.from + ray.along * ray.weight : Vec();
        force[i] = end;
    }
    Vec sum;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) sum = sum + p[i];
    show(sum.x + 2 * sum.y + 4 * sum.z);
    // expect: refused carried-dependence
    for (int i = 1; i < n; i++) p[i] = p[i - 1] * 0.5;
}

template <class T, int N> struct Tuple {
    T at[N];
    T &operator[](int k) { return at[k]; }
    T operator[](int k) const { return at[k]; }
    Tuple scaled(T by) const {
        Tuple r;
        // expect: refused not-worthwhile
        for (int k = 0; k < N; k++) r[k] = at[k] * by;
        return r;
    }
};
typedef std::array<double, 3> Triple;
static Triple turned(Triple t) { return {t[1], t[2], t[0]}; }
struct Pair { float low, high; };

void arrays(int n, Tuple<double, 3> *u, Triple *t, Pair *ends) {
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) u[i] = u[i].scaled(u[i][0]);
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) t[i] = turned(t[i]);
    Pair range;
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        const double weights[3] = {0.5, u[i][1]};
        Triple own = t[i];
        range.low = std::numeric_limits<float>::max();
        range.high = -std::numeric_limits<float>::infinity();
        for (std::size_t k = 0; k < own.size(); k++) {
            own[k] *= weights[k];
            if ((float)own[k] < range.low) range.low = own[k];
            if ((float)own[k] > range.high) range.high = own[k];
        }
        ends[i] = range;
    }
}

struct Cell {
    float u, v;
    Cell &operator=(const Cell &o) { if (this != &o) { u = o.u; v = o.v; } return *this; }
};
typedef std::array<std::array<double, 2>, 2> Block;
struct Body { Vec at; Triple speed; };

void grids(int n, Cell **next, Cell **old, Block *b, Body *body) {
    // expect openmp: guarded parallel_loop
    for (int y = 1; y < n; y++)
        // expect cuda opencl: guarded parallel_loop
        for (int x = 0; x < n; x++) next[y][x] = Cell{old[y - 1][x].v, old[y][x].u};
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) {
        Block t;
        const Pair ends[2] = {{1, 2}, {(float)b[i][0][1]}};
        t[1].fill(ends[0].high + ends[1].low);
        for (std::size_t k = 0; k < t[0].size(); k++) t[0][k] = b[i][k][0];
        b[i] = t;
    }
    // expect: guarded parallel_loop
    for (int i = 0; i < n; i++) body[i].speed[1] += cross(body[i].at, Vec(1, 2)).x;
}

struct Counted {
    double value;
    static int copies;
    Counted(double v) : value(v) {}
    Counted(const Counted &o) : value(o.value) { copies++; }
};
int Counted::copies;
struct Noisy { double last; ~Noisy() { show(last); } };

void near_misses(int n, double *y, Pair *ends) {
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) { Counted a(y[i]), b = a; y[i] = 2 * b.value; }
    // expect: refused unsupported-construct
    for (int i = 0; i < n; i++) { Noisy own{y[i]}; y[i] = -own.last; }
    Noisy noisy{0};
    // expect: guarded privatized_loop
    for (int i = 0; i < n; i++) { noisy.last = y[i]; y[i] = 3 * noisy.last; }
    Pair before = {0, 1};
    // expect: refused carried-dependence
    for (int i = 0; i < n; i++) { before.low = y[i]; ends[i] = before; before.high = y[i]; }
    showi(Counted::copies);
}

int main() {
    operators(opaque(40), (Vec *)doubles(120), doubles(40), (Vec *)doubles(120));
    arrays(opaque(40), (Tuple<double, 3> *)doubles(120), (Triple *)doubles(120), (Pair *)floats(80));
    grids(opaque(20), (Cell **)rows(20, 20), (Cell **)rows(20, 20), (Block *)doubles(80), (Body *)doubles(120));
    near_misses(opaque(9), doubles(9), (Pair *)floats(18));
}
