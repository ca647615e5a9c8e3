#pragma once

#include "model/graph/curve.h"
#include "model/graph/shape.h"

namespace binpoint {

/// A recurrent cell as the frameworks describe it.
struct Cell {
    /// The gates' order: SimpleRNN (h); GRU (z, r, h); LSTM (i, f, c, o).
    enum class Kind { SimpleRnn, Gru, Lstm };

    Kind kind = Kind::SimpleRnn;
    Array inputKernel;            ///< [gates * units, features]
    Array stateKernel;            ///< [gates * units, units]
    std::vector<float> inputBias; ///< gates * units values, or none
    std::vector<float> stateBias; ///< likewise
    std::vector<float> peepholes; ///< LSTM: 3 * units values (i, f, o), or none
    bool resetAfter = true;       ///< GRU: the reset gate multiplies the state's product rather than the state
    /// ReLU is a LeakyRelu whose alpha is 0.
    Curve activation{Curve::Kind::Tanh};
    Curve gateActivation{Curve::Kind::Sigmoid};

    static int gateCount(Kind kind) { return kind == Kind::Lstm ? 4 : kind == Kind::Gru ? 3 : 1; }
    int units() const { return stateKernel.shape.at(1); }
};

} // namespace binpoint
