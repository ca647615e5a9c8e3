#pragma once

#include "model/base/error.h"
#include "model/graph/shape.h"

#include <tflite_schema/schema_generated.h>

#include <optional>

namespace binpoint::tflite {

/// A list that the file may leave out.
template <class T>
auto listOf(const flatbuffers::Vector<T>* list)
{
    using Item = typename flatbuffers::Vector<T>::return_type;
    std::vector<Item> items;
    for (flatbuffers::uoffset_t i = 0; list && i < list->size(); ++i)
        items.push_back(list->Get(i));
    return items;
}

/// Refuses an index outside the list.
template <class T>
const T& entry(const flatbuffers::Vector<flatbuffers::Offset<T>>* list, std::int64_t index)
{
    if (!list || index < 0 || index >= list->size())
        refuse("the file is damaged: it refers to entry {} of a shorter list", index);
    return *list->Get(static_cast<flatbuffers::uoffset_t>(index));
}

/// real = scale * (integer - zeroPoint)
struct Scaling {
    float scale = 1;
    std::int64_t zeroPoint = 0;
};

/// One for the tensor or one for each channel. None if it is not quantized.
std::vector<Scaling> scalingsOf(const schema::Tensor& tensor);

/// A verified TFLite file. The bytes must outlive it.
class TfliteFile {
public:
    explicit TfliteFile(std::string_view bytes);

    const schema::Subgraph& subgraph(int index) const { return entry(m_model->subgraphs(), index); }
    /// The same file, in which tensor() means that subgraph's.
    TfliteFile within(int subgraphIndex) const;
    /// Of the main subgraph, unless within() chose another.
    const schema::Tensor& tensor(int index) const { return entry(subgraph(m_subgraph).tensors(), index); }
    /// What the model's signature calls an input or output, else the tensor's name.
    std::string portName(int tensorIndex, bool isInput) const;

    /// The schema's version, the converter's description and the signatures.
    std::vector<std::pair<std::string, std::string>> properties() const;

    schema::Code code(const schema::Operator& op) const;
    std::string operatorName(const schema::Operator& op) const;
    /// The places of the fields that the operator's options set, whether schema.fbs names them or not.
    std::vector<int> setOptionFields(const schema::Operator& op) const;

    bool isConstant(const schema::Tensor& tensor) const { return !data(tensor).empty(); }
    /// The reals that a constant stands for.
    Array values(const schema::Tensor& tensor) const;

private:
    std::string_view data(const schema::Tensor& tensor) const;

    std::string_view m_bytes;
    const schema::Model* m_model;
    int m_subgraph = 0;
};

} // namespace binpoint::tflite
