#pragma once

#include "model/compose/builder.h"
#include "model/import/tflite/tflite_file.h"

#include <map>

namespace binpoint::tflite {

/// A variable that keeps its value from one call of the model to the next.
struct Variable {
    std::optional<NodeId> stored;  ///< the CallState that holds what the call before left
    std::optional<NodeId> current; ///< what a read gives now
    bool isLost = false;           ///< it is assigned what a refused layer computes
};

/// What the operators so far have made.
struct Conversion {
    const TfliteFile& file;
    Builder& builder;
    bool carriesState = false;          ///< variable tensors last from call to call
    std::map<int, NodeId> nodes;        ///< by tensor
    std::map<int, std::string> handles; ///< by tensor: the variable that it names
    std::map<std::string, Variable> variables;
    std::map<int, NodeId> imaginaryParts; ///< by complex tensor
};

/// What an operator gives back.
struct Results : std::vector<NodeId> {
    Results() = default;
    Results(NodeId node) { push_back(node); }
    Results(std::vector<NodeId> nodes) : std::vector<NodeId>(std::move(nodes)) {}
};

/// One operator with its operands. Each accessor refuses what is missing or malformed.
class OperatorCall {
public:
    OperatorCall(Conversion& conversion, const schema::Operator& op);

    int inputCount() const { return static_cast<int>(m_inputs.size()); }
    int outputCount() const { return static_cast<int>(flatbuffers::VectorLength(m_operator.outputs())); }
    bool has(int position) const { return position < inputCount() && m_inputs[position] >= 0; }
    int inputIndex(int position) const;
    int outputIndex() const;
    const schema::Tensor& outputTensor() const { return conversion.file.tensor(outputIndex()); }

    NodeId input(int position = 0) const;
    std::vector<NodeId> inputs() const;
    /// An operand that must be constant.
    Array array(int position) const;
    std::vector<int> integers(int position) const;
    int integer(int position) const;

    /// The defaults if the operator has none.
    template <class Table>
    typename Table::NativeTableType options() const
    {
        m_optionsRead = schema::OptionsTraits<Table>::enum_value;
        typename Table::NativeTableType unpacked;
        if (m_operator.options() && m_operator.options_type() == schema::OptionsTraits<Table>::enum_value)
            static_cast<const Table*>(m_operator.options())->UnPackTo(&unpacked);
        return unpacked;
    }

    /// Notes the scale of the tensor that the node stands for, if that is quantized.
    void keepScale(NodeId id, int tensor) const;
    /// Applies a fused activation, and the saturation of a quantized result.
    NodeId activated(NodeId x, schema::Activation activation) const;

    /// Runs the conversion, with what holds for every operator: its types, its options and its result's range.
    Results convertWith(Results (*convert)(const OperatorCall&)) const;

    Conversion& conversion;
    Builder& builder;

private:
    /// For an operator that only moves the elements of one complex tensor.
    Results onBothParts(Results (*convert)(const OperatorCall&)) const;

    const schema::Operator& m_operator;
    std::vector<int> m_inputs;
    mutable schema::Options m_optionsRead = schema::Options::NONE;
    mutable bool m_saturated = false;
};

using OperatorTable = std::map<schema::Code, Results (*)(const OperatorCall&)>;

OperatorTable arithmeticOperators();
OperatorTable complexOperators();
OperatorTable layerOperators();
OperatorTable movementOperators();
OperatorTable stateOperators();

/// Those of all five.
const OperatorTable& operators();

/// A WHILE whose number of rounds is fixed, as a loop.
Results whileLoop(const OperatorCall& call);

} // namespace binpoint::tflite
