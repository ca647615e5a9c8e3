#pragma once

#include "model/analysis/comparison.h"
#include "model/quant/plan.h"

namespace binpoint {

/// The SQNR at the model's outputs when nothing but this is quantized.
struct CausedError {
    NodeId node = 0;
    double totalDb = perfectSqnrDb; ///< the layer's weights and its output
    double weightsDb = perfectSqnrDb;
    double activationsDb = perfectSqnrDb; ///< its output: clipping and rounding
    double clippingDb = perfectSqnrDb;
    double roundingDb = perfectSqnrDb;
};

/// One change, with what it did in simulation.
struct Suggestion {
    NodeId node = 0;
    std::string text;                   ///< "clips 4 %; UQ3.5 gains 2.1 dB and costs no memory"
    std::string flag;                   ///< the `quantize` option that applies it
    double gainDb = 0;                  ///< of the worst part of any output
    std::int64_t extraBytes = 0;        ///< of weights and tensors
    Choices choices;                    ///< the diagnosed choices with this change made
    std::vector<std::string> arguments; ///< the flag's two words, without a shell's quoting
    double steadyGainDb = 0;            ///< of Fidelity::steadyDb
    std::string change;                 ///< "setting the output of 'conv' to UQ3.5"
};

struct Diagnosis {
    int samples = 0;                     ///< how many of the samples it took
    std::vector<CausedError> layers;     ///< the worst first
    std::vector<Suggestion> suggestions; ///< the best first
};

/// Says where the plan loses accuracy, on as many of the preprocessed samples as a few seconds allow.
Diagnosis diagnose(const Calibration& calibration, const Choices& choices, const Plan& plan, const Dataset& samples,
                   const Progress& progress = {}, double effortLimit = 6e10);

/// The flag of `quantize` that pins a layer's output or weights, or releases them, as a shell takes it.
std::string pinFlag(bool ofWeights, const std::string& layer, std::optional<QFormat> format);

} // namespace binpoint
