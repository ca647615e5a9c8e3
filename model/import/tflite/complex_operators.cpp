#include "model/compose/spectra.h"
#include "model/import/array_functions.h"
#include "model/import/tflite/operator_call.h"

#include <utility>

namespace binpoint::tflite {

// A complex tensor's node holds its real part, and Conversion::imaginaryParts the other.
namespace {

NodeId imaginaryPartOf(const OperatorCall& call)
{
    const auto found = call.conversion.imaginaryParts.find(call.inputIndex(0));
    if (found == call.conversion.imaginaryParts.end())
        refuse("its operand must come from RFFT2D");
    return found->second;
}

Results rowTransform(const OperatorCall& call)
{
    const std::vector<int> lengths = call.integers(1);
    const Shape shape = call.builder.shape(call.input());
    if (lengths.size() != 2 || lengths[0] != 1 || shape.size() < 2 || shape[shape.size() - 2] != 1)
        refuse("it is supported along one axis, as tf.signal.stft and rfft use it");
    const std::vector<NodeId> parts = unstack(call.builder, realTransform(call.builder, call.input(), lengths[1]), -1);
    call.conversion.imaginaryParts[call.outputIndex()] = parts[1];
    return parts[0];
}

Results complexSize(const OperatorCall& call)
{
    Builder& builder = call.builder;
    const NodeId imaginary = imaginaryPartOf(call);
    const NodeId realSquare = builder.product(call.input(), call.input());
    return builder.unary(builder.sum(realSquare, builder.product(imaginary, imaginary)), {Curve::Kind::Sqrt});
}

} // namespace

Results OperatorCall::onBothParts(Results (*convert)(const OperatorCall&)) const
{
    const NodeId real = std::exchange(conversion.nodes[inputIndex(0)], imaginaryPartOf(*this));
    conversion.imaginaryParts[outputIndex()] = convert(*this).front();
    conversion.nodes[inputIndex(0)] = real;
    return convert(*this);
}

OperatorTable complexOperators()
{
    using enum schema::Code;
    using Call = const OperatorCall&;
    return {{RFFT2D, rowTransform},
            {COMPLEX_ABS, complexSize},
            {REAL, [](Call call) -> Results { return call.input(); }},
            {IMAG, [](Call call) -> Results { return imaginaryPartOf(call); }}};
}

} // namespace binpoint::tflite
