static void extra(double *x) { called_from_header(40, x, x + 1); }
