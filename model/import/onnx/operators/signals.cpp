#include "model/compose/spectra.h"
#include "model/import/array_functions.h"
#include "model/import/onnx/operators.h"

#include <cmath>

namespace binpoint::onnx_import {
namespace {

/// The transform of a tensor whose last axis has its real part and any imaginary one.
NodeId ofBothParts(Builder& builder, NodeId x, int length, bool isOneSided, const std::function<NodeId(NodeId)>& ofReal)
{
    const int parts = builder.rank(x) < 2 ? 0 : builder.shape(x).back();
    if (parts != 1 && (parts != 2 || isOneSided))
        refuse("its last axis must have a real part, and an imaginary one only where it is not one-sided");
    const auto ofPart = [&](int part) {
        const NodeId bins = ofReal(squeeze(builder, builder.slice(x, -1, part, 1), {-1}));
        return isOneSided ? bins : withMirroredBins(builder, bins, length);
    };
    const NodeId real = ofPart(0);
    return parts == 1 ? real
                      : builder.sum(
                            real, builder.product(reverse(builder, ofPart(1), {-1}), builder.constant({{2}, {-1, 1}})));
}

NodeId shortTimeTransform(Call& call)
{
    Builder& builder = call.builder;
    op::Spectrum spectrum{.hop = toInt(call.scalar(1))};
    if (call.has(2))
        spectrum.window = call.constant(2).values;
    spectrum.length = call.has(3) ? toInt(call.scalar(3)) : static_cast<int>(spectrum.window.size());
    if (!call.has(2))
        spectrum.window = namedWindow("boxcar", spectrum.length, true);
    if (std::ssize(spectrum.window) != spectrum.length)
        refuse("its window has {} samples, and its frames {}", spectrum.window.size(), spectrum.length);
    // PyTorch leaves out the last axis of a real signal.
    const NodeId x = call.rank(0) == 2 ? expandDims(builder, call.operand(0), -1) : call.operand(0);
    return ofBothParts(builder, x, spectrum.length, call.node.integer("onesided", 1) != 0,
                       [&](NodeId part) { return builder.add(spectrum, {part}); });
}

NodeId fourierTransform(Call& call)
{
    Builder& builder = call.builder;
    const int axis = resolveAxis(
        call.has(2) ? toInt(call.scalar(2)) : call.node.integer("axis", call.opset() < 20 ? 1 : -2), call.rank(0));
    const bool isInverse = call.node.integer("inverse", 0) != 0;
    const bool isOneSided = call.node.integer("onesided", 0) != 0;
    if (axis == call.rank(0) - 1 || (isInverse && isOneSided))
        refuse("it is not supported along the last axis, nor as a one-sided inverse");
    const int length = call.has(1) ? toInt(call.scalar(1)) : call.shape(0)[axis];
    NodeId y = ofBothParts(builder, swapAxes(builder, call.operand(0), axis, -2), length, isOneSided,
                           [&](NodeId part) { return realTransform(builder, part, length); });
    if (isInverse) {
        std::vector<int> backwards = identityOrder(length);
        std::reverse(backwards.begin() + 1, backwards.end());
        y = builder.product(builder.gather(y, backwards, -2), builder.scalar(1 / static_cast<float>(length)));
    }
    return swapAxes(builder, y, axis, -2);
}

Value windowNamed(Call& call, const char* name)
{
    std::vector<float> window = namedWindow(name, toInt(call.scalar(0)), call.node.integer("periodic", 1) != 0);
    if (call.node.integer("output_datatype", 1) != 1)
        refuse("it is supported in float32 only");
    return Value::of(Array{{static_cast<int>(window.size())}, std::move(window)}, ElementType{});
}

/// ONNX's has 25/46 where others have 0.54.
Value hammingWindow(Call& call)
{
    Array window = *windowNamed(call, "hann").literal;
    for (float& value : window.values)
        value = (4 + 42 * value) / 46;
    return Value::of(std::move(window), ElementType{});
}

} // namespace

Operators signalOperators()
{
    return {
        {"STFT", "onesided", shortTimeTransform},
        {"DFT", "axis inverse onesided", fourierTransform},
        {"HannWindow", "output_datatype periodic", [](Call& call) { return windowNamed(call, "hann"); }},
        {"BlackmanWindow", "output_datatype periodic", [](Call& call) { return windowNamed(call, "blackman"); }},
        {"HammingWindow", "output_datatype periodic", hammingWindow},
    };
}

} // namespace binpoint::onnx_import
