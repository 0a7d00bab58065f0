/* Lets a cube of SIZE x SIZE x SIZE atoms move under Lennard-Jones forces, by velocity Verlet.
 *
 * on a CPU: 40 14
 * small: 5 3
 */
#define _POSIX_C_SOURCE 199309L
#include "application.h"
#include "atoms.h"

enum { LARGEST_SIZE = 100 };

static double jitter(void) {
    static unsigned state = 17;
    state = state * 1664525u + 1013904223u;
    return (state >> 8) / 16777216.0 - 0.5;
}

static Atom *make_cube(int side) {
    Atom *atoms = calloc((size_t)side * side * side, sizeof *atoms);
    for (int i = 0; i < side * side * side; i++) {
        atoms[i].x = 1.1 * (i % side) + 0.05 * jitter();
        atoms[i].y = 1.1 * (i / side % side) + 0.05 * jitter();
        atoms[i].z = 1.1 * (i / side / side) + 0.05 * jitter();
    }
    return atoms;
}

static void kick(Atom *atoms, int n, double dt) {
    for (int i = 0; i < n; i++) {
        atoms[i].vx += dt * atoms[i].fx;
        atoms[i].vy += dt * atoms[i].fy;
        atoms[i].vz += dt * atoms[i].fz;
    }
}

static void drift(Atom *atoms, int n, double dt) {
    for (int i = 0; i < n; i++) {
        atoms[i].x += dt * atoms[i].vx;
        atoms[i].y += dt * atoms[i].vy;
        atoms[i].z += dt * atoms[i].vz;
    }
}

int main(int argc, char **argv) {
    int steps, side;
    read_arguments(argc, argv, &steps, &side, LARGEST_SIZE);
    int n = side * side * side;
    Atom *atoms = make_cube(side);
    const double dt = 0.002;

    double start = now(), potential = forces(atoms, n);
    for (int step = 0; step < steps; step++) {
        kick(atoms, n, dt / 2);
        drift(atoms, n, dt);
        potential = forces(atoms, n);
        kick(atoms, n, dt / 2);
    }
    double seconds = now() - start, motion = 0.0;
    for (int i = 0; i < n; i++)
        motion += (fabs(atoms[i].vx) + 2 * fabs(atoms[i].vy) + 3 * fabs(atoms[i].vz)) * (1 + i % 7);
    printf("d %.14g\nd %.14g\nseconds %.6f\n", potential, motion, seconds);
    return 0;
}
