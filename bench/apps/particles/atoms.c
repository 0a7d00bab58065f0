#include "atoms.h"

double forces(Atom *atoms, int n) {
    for (int i = 0; i < n; i++)
        atoms[i].fx = atoms[i].fy = atoms[i].fz = 0.0;
    double energy = 0.0;
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            double dx = atoms[i].x - atoms[j].x;
            double dy = atoms[i].y - atoms[j].y;
            double dz = atoms[i].z - atoms[j].z;
            double inverse2 = 1.0 / (dx * dx + dy * dy + dz * dz);
            double inverse6 = inverse2 * inverse2 * inverse2;
            double push = 24.0 * inverse2 * inverse6 * (2.0 * inverse6 - 1.0);
            energy += 4.0 * inverse6 * (inverse6 - 1.0);
            atoms[i].fx += push * dx;
            atoms[i].fy += push * dy;
            atoms[i].fz += push * dz;
            atoms[j].fx -= push * dx;
            atoms[j].fy -= push * dy;
            atoms[j].fz -= push * dz;
        }
    return energy;
}
