// A do-while runs once when the count is zero, and the walked pointers are used afterwards.
#include "support.h"

double walk(int count, const double *x, const double *y) {
    double s = 0;
    // expect: guarded dot_product
    do s += *x++ * *y++;
    while (--count > 0);
    return s + 100 * *x - *y;
}

int main(void) { show(walk(300, doubles(301), doubles(301))), show(walk(0, doubles(2), doubles(2))); }
