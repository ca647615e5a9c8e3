#pragma once

#include "codegen/c/text/c_type.h"
#include "model/sim/simulator.h"

namespace binpoint::c {

/// The simulator for either kind of program, with its values as doubles, which hold both kinds exactly.
class Reference {
public:
    using Values = std::vector<double>;
    /// Sees a layer's values at each step. What it leaves there is what the following layers get.
    using Observer = std::function<void(NodeId id, int step, Values& values)>;

    explicit Reference(const Program& program);

    /// One preprocessed sample, as the input's elements.
    Values elements(const Dataset& samples, int input, int index) const;
    void run(const std::vector<Values>& inputs, const Observer& observer = {});
    Values output(int index);

    /// The elements that differ: at all in fixed point, and in float by more than a share of the largest.
    std::vector<int> differences(const Values& expected, const Values& actual) const;
    /// "layer 'conv', element 70 (channel 6): the C has 3 and the simulator 4"
    std::string describe(NodeId id, int element, double expected, double actual, std::string_view who) const;

private:
    const Program& m_program;
    std::variant<FloatSimulator, FixedSimulator> m_simulator;
};

Reference::Values valuesOf(const Numbers& numbers);

} // namespace binpoint::c
