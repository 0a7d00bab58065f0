:- module(blas, [routine/2]).

/** <module> What every target with a BLAS implements */

:- use_module([ conditioning, eliminations, partial_products, products, searches, tensors, triangles,
                vectors
              ]).

%!  routine(?Concept, ?Implementation) is nondet.
%
%   A concept's default comes first. Of two matches with the same loops, the one listed first wins.

routine(gram_schmidt, as_written).
routine(cholesky, potrf).
routine(lu, lu).
routine(gaussian_elimination, eliminate).
routine(triangular_solve, trsm).
routine(symmetric_product, symm).
routine(symmetric_rank_k, syrk).
routine(triangular_product, trmm).
routine(triangular_contraction, triangle_gemm).
routine(formed_product, formed).
routine(softmax_gradient, softmax_gradient).
routine(convolution, convolve).
routine(matrix_matrix_product, gemm).
routine(matrix_matrix_product, gemm_by_gemv).
routine(matrix_vector_product, gemv).
routine(matrix_vector_product, gemv_by_dot).
routine(bilinear_form, bilinear).
routine(tensor_contraction, contract).
routine(rank1_update, ger).
routine(transpose, transpose).
routine(dot_product, dot).
routine(max_search, search).
routine(min_search, search).
routine(reduction, sum).
routine(axpy, axpy).
routine(scale, scal).
routine(copy, copy).
