#pragma once

#include "model/graph/curve.h"
#include "model/graph/shape.h"
#include "model/graph/spectrum.h"
#include "model/graph/window.h"

#include <memory>
#include <variant>

namespace binpoint {

struct Weights {
    Array kernel;            ///< output channels first
    std::vector<float> bias; ///< one per output channel
};

/// The graph's operations. Each comment gives the operands in order. Channels are always the last axis.
namespace op {

struct Input {};

struct Constant {
    std::shared_ptr<const std::vector<float>> values;
};

/// x [N, spatial..., C], in 1 to 3 spatial axes. The kernel is [O, window..., C / groups]; padding counts as 0.
struct Conv {
    std::shared_ptr<const Weights> weights;
    Window window;
    int groups = 1;
};

/// x [..., K] gives [..., O]. The kernel is [O, K].
struct Dense {
    std::shared_ptr<const Weights> weights;
};

/// a [B..., M, K], b [B..., K, N]
struct MatMul {};

/// x [N, spatial..., C]. Padding is left out, of an average's count too.
struct Pool {
    enum class Kind { Max, Average };
    Kind kind = Kind::Max;
    Window window;
};

/// x. The axes stay, with length 1.
struct Reduce {
    enum class Kind { Sum, Mean, Max, Min };
    Kind kind = Kind::Sum;
    AxisRange axes;
};

/// a, b of equal rank, broadcast against each other.
struct Binary {
    enum class Kind {
        Add,
        Subtract,
        Multiply,
        Divide,
        Maximum,
        Minimum,
        Greater, ///< a > b ? 1 : 0
        PRelu,   ///< a < 0 ? a * b : a
    };
    Kind kind = Kind::Add;
};

/// x
struct Unary {
    Curve curve;
};

/// x
struct Softmax {
    AxisRange axes;
};

/// x gives d / sqrt(mean(d^2) + epsilon) over the axes, where d is x less its mean if centred, else x.
struct Normalize {
    AxisRange axes;
    float epsilon = 0;
    bool centred = true;
};

/// x
struct Reshape {
    Shape shape;
};

/// x. Axis i of the result is axis order[i] of x.
struct Transpose {
    std::vector<int> order;
};

/// x. One entry per axis in each list; a step may be negative.
struct Slice {
    std::vector<int> starts;
    std::vector<int> steps;
    Shape shape;
};

/// x, of the shape's rank.
struct Broadcast {
    Shape shape;
};

/// x. One entry per axis in each list, none negative.
struct Pad {
    std::vector<int> before;
    std::vector<int> after;
    float value = 0;
};

/// Any number of operands.
struct Concat {
    int axis = 0;
};

/// x, indices. The indices' axes take the place of the axis. A negative index counts from the end, and one that is
/// still outside takes the nearest element.
struct Gather {
    int axis = 0;
};

/// x, sampled linearly along the axis at positions between 0 and its length - 1.
struct Interpolate {
    int axis = 0;
    std::vector<float> positions;
};

/// x. The `count` largest elements along the axis, the largest first, or their indices. Of equal ones the first wins.
struct TopK {
    int axis = 0;
    int count = 1;
    bool givesIndices = true;
    bool smallest = false; ///< the smallest instead
    bool lastWins = false;
};

/// In a loop: sequence [N, steps, ...] gives this step's [N, ...].
struct StepInput {};

/// In a loop: x [N, ...] is written to this step's place in [N, steps, ...], which is whole after the loop.
struct StepOutput {};

/// In a loop: initial, next. It is initial on the first step, and then what next was on the step before.
/// Next stands later in the same loop.
struct LoopState {};

/// next, which stands later in the graph. It is 0 after a reset, and then what next was in the call before.
struct CallState {
    Shape shape;
};

} // namespace op

using Operation = std::variant<op::Input, op::Constant, op::Conv, op::Dense, op::MatMul, op::Pool, op::Reduce,
                               op::Binary, op::Unary, op::Softmax, op::Normalize, op::Reshape, op::Transpose, op::Slice,
                               op::Broadcast, op::Pad, op::Concat, op::Gather, op::Interpolate, op::StepInput,
                               op::StepOutput, op::LoopState, op::CallState, op::TopK, op::Spectrum>;

} // namespace binpoint
