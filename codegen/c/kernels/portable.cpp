#include "codegen/c/kernels/portable.h"

#include "model/base/overloaded.h"

namespace binpoint::c {

Kernel portableKernel(const Layer& layer)
{
    return std::visit(Overloaded{
                          [&](const op::Conv&) { return weightedKernel(layer); },
                          [&](const op::Dense&) { return weightedKernel(layer); },
                          [&](const op::MatMul&) { return matMulKernel(layer); },
                          [&](const op::Pool& pool) { return poolKernel(layer, pool); },
                          [&](const op::Reduce& reduce) { return reduceKernel(layer, reduce); },
                          [&](const op::Binary& binary) { return binaryKernel(layer, binary); },
                          [&](const op::Unary& unary) { return unaryKernel(layer, unary.curve); },
                          [&](const op::Softmax& softmax) { return softmaxKernel(layer, softmax); },
                          [&](const op::Normalize& normalize) { return normalizeKernel(layer, normalize); },
                          [&](const op::Interpolate& interpolate) { return interpolateKernel(layer, interpolate); },
                          [&](const auto&) { return movingKernel(layer); },
                      },
                      layer.node().operation);
}

} // namespace binpoint::c
