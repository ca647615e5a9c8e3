#include "model/sim/matrix.h"

#define EIGEN_NO_DEBUG
#include <Eigen/Cholesky>

namespace binpoint {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using View = Eigen::Map<const Matrix<T>>;

} // namespace

template <class T>
void multiplyByTransposed(const T* a, const T* b, T* result, int rows, int columns, int depth, int resultStride)
{
    Eigen::Map<Matrix<T>, 0, Eigen::OuterStride<>>(result, rows, columns, Eigen::OuterStride<>(resultStride))
        .noalias() = View<T>(a, rows, depth) * View<T>(b, columns, depth).transpose();
}

template void multiplyByTransposed(const float*, const float*, float*, int, int, int, int);
template void multiplyByTransposed(const double*, const double*, double*, int, int, int, int);

void addColumnProducts(const float* a, int rows, int columns, float* sums)
{
    Eigen::Map<Matrix<float>>(sums, columns, columns)
        .selfadjointView<Eigen::Lower>()
        .rankUpdate(View<float>(a, rows, columns).transpose());
}

std::vector<double> inverseCholesky(const std::vector<double>& matrix, int size)
{
    // Factoring the matrix back to front gives M = V * V^T with V upper triangular, and then U is V's inverse.
    const Eigen::LLT<Matrix<double>, Eigen::Upper> factors(View<double>(matrix.data(), size, size).reverse());
    if (factors.info() != Eigen::Success)
        return {};
    Matrix<double> inverse = Matrix<double>::Identity(size, size);
    factors.matrixL().solveInPlace(inverse);
    std::vector<double> upper(inverse.data(), inverse.data() + inverse.size());
    std::reverse(upper.begin(), upper.end());
    return upper;
}

} // namespace binpoint
