:- module(cublas_plans, []).

/** <module> What the cublas target implements. For each concept the default comes first. */

:- use_module('../common/products').

engine:implements(cublas, matrix_matrix_product, gemm).
engine:implements(cublas, matrix_matrix_product, gemm_by_gemv).
engine:implements(cublas, matrix_vector_product, gemv).
engine:implements(cublas, matrix_vector_product, gemv_by_dot).
engine:implements(cublas, dot_product, dot).
