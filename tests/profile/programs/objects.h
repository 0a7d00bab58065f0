struct Matrix {
    int rows, columns;
    std::vector<double> data;
    explicit Matrix(int n) : rows(n), columns(n), data(n * n, 1.0) {}
    double &operator()(int i, int j) { return data[i * columns + j]; }
    double get(int i, int j) const { return data[i * columns + j]; }
};

template <class Iterator> void prefix(Iterator p, int n)
{
    for (int i = 1; i < n; ++i) p[i] += p[i - 1];
}
