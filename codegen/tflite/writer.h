#pragma once

#include "model/graph/shape.h"
#include "model/program/qformat.h"

#include <tflite_schema/schema_generated.h>

#include <map>
#include <optional>

namespace binpoint::tflite {

/// Nothing means float32, and QFormat::index() int32.
using Format = std::optional<QFormat>;

/// The most axes that all of TFLite Micro's kernels take.
inline constexpr int maxRank = 4;

/// Refuses a result that has more than so many fraction bits beyond what it is computed from. The kernels shift left
/// in 32 bits, without saturating.
void requireShiftWithin(int leftShift, int most);
/// That number, for a sum of at most this size. A right shift is always allowed.
int shiftRoom(std::int64_t largestSum);

/// A tensor of the file.
struct Value {
    int index = 0;
    Shape shape;
    Format format;

    int rank() const { return static_cast<int>(shape.size()); }
};

/// An operator's options, from its table's plain struct.
struct Options : schema::OptionsUnion {
    Options() = default;
    template <class Plain>
    Options(Plain plain)
    {
        Set(std::move(plain));
    }
};

struct WrittenModel {
    std::string bytes;
    std::vector<schema::Code> operators; ///< each kind once
};

/// Collects a TFLite model's tensors and operators. Equal constants share their data.
class Writer {
public:
    /// Names the tensors that follow.
    void setLayer(std::string name) { m_layer = std::move(name); }

    Value input(const std::string& name, Shape shape, Format format);
    void output(const std::string& name, Value value);

    /// The reals, rounded into the format.
    Value constant(const Array& reals, Format format);
    Value integers(const std::vector<int>& values);
    /// A kernel or a bias, with one scale for each place along the axis.
    Value scaledIntegers(Shape shape, schema::Type type, std::string bytes, const std::vector<int>& fractions,
                         int axis);

    Value add(schema::Code code, const std::vector<Value>& inputs, Shape shape, Format format, Options options = {});
    /// An operator whose result has its first input's shape and format.
    Value map(schema::Code code, const std::vector<Value>& inputs, Options options = {});
    /// An operator with a boolean result.
    Value test(schema::Code code, const std::vector<Value>& inputs, Shape shape);

    /// These add an operator only if the file does not hold such a tensor already.
    Value reshaped(const Value& value, const Shape& shape);
    Value rescaled(const Value& value, Format format);
    /// For work on single elements: as one row, if it has too many axes.
    Value withFewAxes(const Value& value);

    WrittenModel finish() &&;

private:
    Value addTensor(Shape shape, Format format);
    void setData(const Value& value, std::string bytes);
    Value copied(const Value& value, const Shape& shape);
    std::uint32_t codeIndex(schema::Code code, int version);
    void dropUnusedTensors();

    std::string m_layer;
    schema::SubgraphT m_graph;
    std::vector<std::pair<schema::Code, int>> m_codes; ///< with their versions
    std::map<std::string, std::uint32_t> m_buffers;    ///< by data; buffer 0 stays empty
    std::map<int, Value> m_reshapedFrom;               ///< by tensor
    std::map<int, std::vector<Value>> m_variants;      ///< by tensor: its values in other shapes and formats
};

} // namespace binpoint::tflite
