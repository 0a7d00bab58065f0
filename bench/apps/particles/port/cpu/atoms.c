#include <stdlib.h>
#include "atoms.h"

/* Each thread has an array for each coordinate and each force, so that lanes read adjacent atoms. */
double forces(Atom *atoms, int n) {
    double energy = 0.0;
    for (int i = 0; i < n; i++)
        atoms[i].fx = atoms[i].fy = atoms[i].fz = 0.0;
#pragma omp parallel reduction(+ : energy)
    {
        double *x = calloc(6 * (size_t)n, sizeof *x), *y = x + n, *z = y + n;
        double *fx = z + n, *fy = fx + n, *fz = fy + n;
        for (int i = 0; i < n; i++)
            x[i] = atoms[i].x, y[i] = atoms[i].y, z[i] = atoms[i].z;
#pragma omp for schedule(static, 8) nowait
        for (int i = 0; i < n; i++) {
            double xi = x[i], yi = y[i], zi = z[i], sx = 0.0, sy = 0.0, sz = 0.0;
#pragma omp simd reduction(+ : energy, sx, sy, sz)
            for (int j = i + 1; j < n; j++) {
                double dx = xi - x[j], dy = yi - y[j], dz = zi - z[j];
                double inverse2 = 1.0 / (dx * dx + dy * dy + dz * dz);
                double inverse6 = inverse2 * inverse2 * inverse2;
                double push = 24.0 * inverse2 * inverse6 * (2.0 * inverse6 - 1.0);
                energy += 4.0 * inverse6 * (inverse6 - 1.0);
                sx += push * dx, sy += push * dy, sz += push * dz;
                fx[j] -= push * dx, fy[j] -= push * dy, fz[j] -= push * dz;
            }
            fx[i] += sx, fy[i] += sy, fz[i] += sz;
        }
#pragma omp critical
        for (int i = 0; i < n; i++)
            atoms[i].fx += fx[i], atoms[i].fy += fy[i], atoms[i].fz += fz[i];
        free(x);
    }
    return energy;
}
