#pragma once

#include "codegen/c/kernels/kernel.h"

// Plain C for every operation, in fixed point and in float.

namespace binpoint::c {

Kernel portableKernel(const Layer& layer);
/// Of any portable kernel but a Conv's or a Dense's, which states its own.
void addPortableWork(Work& work, const Layer& layer);

Kernel weightedKernel(const Layer& layer);
Kernel matMulKernel(const Layer& layer);

Kernel poolKernel(const Layer& layer, const op::Pool& pool);
Kernel reduceKernel(const Layer& layer, const op::Reduce& reduce);
Kernel topKernel(const Layer& layer, const op::TopK& top);
Kernel softmaxKernel(const Layer& layer, const op::Softmax& softmax);
Kernel normalizeKernel(const Layer& layer, const op::Normalize& normalize);

Kernel binaryKernel(const Layer& layer, const op::Binary& binary);
Kernel unaryKernel(const Layer& layer, const Curve& curve);

/// A Reshape, Transpose, Slice or Broadcast.
Kernel viewKernel(const Layer& layer);
Kernel padKernel(const Layer& layer);
Kernel concatKernel(const Layer& layer);
Kernel gatherKernel(const Layer& layer);
/// A StepInput or a StepOutput.
Kernel stepKernel(const Layer& layer);
/// A LoopState or a CallState.
Kernel stateKernel(const Layer& layer);
Kernel interpolateKernel(const Layer& layer, const op::Interpolate& interpolate);

/// Opens loops over a shape, and returns each view's index. The views' own shapes are not read.
std::vector<std::string> openViews(Code& code, const Shape& shape, const std::vector<StridedView>& views);

/// The constant `table`, which lookUp() reads.
void addTable(Kernel& kernel, const Table& table);
/// An int32_t for table(value).
std::string lookUp(const Table& table, const std::string& value, bool mayLieOutside = true);

/// The constant `reciprocals`, if the layer is a fixed-point average whose count varies.
void addReciprocals(Kernel& kernel, const Layer& layer);
/// What a fixed-point average multiplies its sum by. Without a count, it goes by the variable `count`.
std::string reciprocal(const Layer& layer, std::optional<int> count);

Kernel spectrumKernel(const Layer& layer);

} // namespace binpoint::c
