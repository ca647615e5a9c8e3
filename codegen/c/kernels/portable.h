#pragma once

#include "codegen/c/kernels/kernel.h"

// Plain C for every operation, in fixed point and in float.

namespace binpoint::c {

/// Any node but an Input or a Constant.
Kernel portableKernel(const Layer& layer);

Kernel weightedKernel(const Layer& layer);
Kernel matMulKernel(const Layer& layer);

Kernel poolKernel(const Layer& layer, const op::Pool& pool);
Kernel reduceKernel(const Layer& layer, const op::Reduce& reduce);
Kernel softmaxKernel(const Layer& layer, const op::Softmax& softmax);
Kernel normalizeKernel(const Layer& layer, const op::Normalize& normalize);

Kernel binaryKernel(const Layer& layer, const op::Binary& binary);
Kernel unaryKernel(const Layer& layer, const Curve& curve);

/// The nodes that only move elements.
Kernel movingKernel(const Layer& layer);
Kernel interpolateKernel(const Layer& layer, const op::Interpolate& interpolate);

/// Opens loops over a shape, and returns each view's index. The views' own shapes are not read.
std::vector<std::string> openViews(Code& code, const Shape& shape, const std::vector<StridedView>& views);

/// The lead of a kernel that reads each element of the operand just before it writes the result's at that index.
std::int64_t elementwiseLead(const Layer& layer, int operand = 0);

/// An int32_t for table(value).
std::string lookUp(Kernel& kernel, const Table& table, const std::string& value, bool mayLieOutside = true);

/// What a fixed-point average multiplies its sum by. Without a count, it goes by the variable `count`.
std::string reciprocal(Kernel& kernel, const Layer& layer, std::optional<int> count);

} // namespace binpoint::c
