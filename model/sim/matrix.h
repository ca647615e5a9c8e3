#pragma once

#include <vector>

/// The few matrix routines that need Eigen, on row-major memory.
namespace binpoint {

/// result [rows, columns] = a [rows, depth] times the transpose of b [columns, depth]. T is float or double.
template <class T>
void multiplyByTransposed(const T* a, const T* b, T* result, int rows, int columns, int depth, int resultStride);

/// Adds the products of every two columns of a [rows, columns] to the lower triangle of sums [columns, columns].
void addColumnProducts(const float* a, int rows, int columns, float* sums);

/// For a symmetric positive definite matrix, given by its lower triangle: the upper triangular U whose U^T * U is its
/// inverse. Empty if the matrix is not positive definite after all.
std::vector<double> inverseCholesky(const std::vector<double>& matrix, int size);

} // namespace binpoint
