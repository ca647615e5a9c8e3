#include "codegen/c/kernels/portable.h"

#include "model/base/overloaded.h"
#include "model/graph/operation_facts.h"

namespace binpoint::c {

Kernel portableKernel(const Layer& layer)
{
    Kernel kernel = dispatch(
        layer.node(), Overloaded{
                          [&](const op::OneOf<op::Input, op::Constant> auto&) { return Kernel{}; },
                          [&](const op::OneOf<op::Conv, op::Dense> auto&) { return weightedKernel(layer); },
                          [&](const op::MatMul&) { return matMulKernel(layer); },
                          [&](const op::Pool& pool) { return poolKernel(layer, pool); },
                          [&](const op::Reduce& reduce) { return reduceKernel(layer, reduce); },
                          [&](const op::Binary& binary) { return binaryKernel(layer, binary); },
                          [&](const op::Unary& unary) { return unaryKernel(layer, unary.curve); },
                          [&](const op::Softmax& softmax) { return softmaxKernel(layer, softmax); },
                          [&](const op::Normalize& normalize) { return normalizeKernel(layer, normalize); },
                          [&](const op::Interpolate& interpolate) { return interpolateKernel(layer, interpolate); },
                          [&](const op::View auto&) { return viewKernel(layer); },
                          [&](const op::Pad&) { return padKernel(layer); },
                          [&](const op::Concat&) { return concatKernel(layer); },
                          [&](const op::TopK& top) { return topKernel(layer, top); },
                          [&](const op::Spectrum&) { return spectrumKernel(layer); },
                          [&](const op::Gather&) { return gatherKernel(layer); },
                          [&](const op::OneOf<op::StepInput, op::StepOutput> auto&) { return stepKernel(layer); },
                          [&](const op::OneOf<op::LoopState, op::CallState> auto&) { return stateKernel(layer); },
                      });
    addPortableWork(kernel.work, layer);
    return kernel;
}

} // namespace binpoint::c
