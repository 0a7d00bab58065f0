#ifndef ATOMS_H
#define ATOMS_H

typedef struct {
    double x, y, z;
    double vx, vy, vz;
    double fx, fy, fz;
} Atom;

/* Sets the force on each atom from all the others, and returns the potential energy. */
double forces(Atom *atoms, int n);

#endif
