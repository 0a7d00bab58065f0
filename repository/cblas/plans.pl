:- module(cblas_plans, []).

/** <module> What the cblas target implements. For each concept the default comes first. */

:- use_module('../common/products').

engine:implements(cblas, matrix_matrix_product, gemm).
engine:implements(cblas, matrix_matrix_product, gemm_by_gemv).
engine:implements(cblas, matrix_vector_product, gemv).
engine:implements(cblas, matrix_vector_product, gemv_by_dot).
engine:implements(cblas, dot_product, dot).
