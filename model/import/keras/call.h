#pragma once

#include "model/base/error.h"
#include "model/compose/builder.h"
#include "model/import/keras/layer.h"

#include <map>
#include <set>

namespace binpoint::keras {

/// What a tensor's dtype means to the arithmetic, the widest first. The graph holds all of them as reals.
enum class Elements { Reals, Integers, NarrowIntegers, Truths };

struct Tensor {
    NodeId node = 0;
    std::optional<NodeId> mask; ///< 0 at the steps that are padding, else 1; it lacks the tensor's last axis
    Elements elements = Elements::Reals;
};

/// What a layer gives back.
struct Outputs : std::vector<Tensor> {
    Outputs() = default;
    Outputs(NodeId node) { push_back({node}); }
    Outputs(Tensor tensor) { push_back(tensor); }
};

/// One call of a layer: its tensors, options and weights. Each accessor refuses what is missing or malformed,
/// and notes what it was asked for, so that `refuseUnread` can name the rest.
class Call {
public:
    Call(Builder& builder, const Layer& layer, const Arguments& arguments, std::vector<Tensor> tensors);

    /// The same arguments, passed on to another layer.
    Call passedTo(const Layer& other) const;

    /// Declares that these options make no difference to this call.
    void ignore(std::initializer_list<const char*> names) const { option(names); }
    /// Refuses an argument or a setting, of any layer that the call was passed to, that is neither read nor harmless.
    void refuseUnread() const;

    /// The tensors of the first argument.
    std::vector<Tensor> inputs() const;
    NodeId x() const { return inputs().front().node; }
    /// The mask that the call names, else the one that its first tensor carries.
    std::optional<NodeId> mask() const;
    /// The tensors of all arguments.
    const std::vector<Tensor>& allTensors() const { return m_tensors; }

    /// The call's keyword or else the layer's setting, by the first of these names that has one. Null if none has.
    QJsonValue option(std::initializer_list<const char*> names) const;
    QJsonValue option(const char* name) const { return option({name}); }
    /// The argument at this position, else the option.
    QJsonValue argument(int position, std::initializer_list<const char*> names) const;

    bool flag(const char* name, bool fallback = false) const;
    float number(const char* name, float fallback) const;
    std::string text(const char* name) const { return option(name).toString().toStdString(); }
    /// The dtype that a function is told to give, if any.
    QString askedDtype() const;
    int integer(const char* name, std::optional<int> fallback = {}) const;
    /// The option "axis" as `axes` gives it, or all axes if it is None.
    std::vector<int> axesOrAll() const;
    /// `count` numbers above 0, which the option may give as one. Each is 1 if there is no such option.
    std::vector<int> sizes(const char* name, int count) const;
    /// The axes that the option "axis" lists, counted from the front and in order. The last axis if there is none.
    std::vector<int> axes() const;

    /// The tensors in a value, however it nests them.
    std::vector<Tensor> tensors(const QJsonValue& value) const;
    /// A tensor, or a constant made of a number or of nested lists.
    NodeId operand(const QJsonValue& value) const;
    /// An operand as a condition: 0 where it is 0, else 1.
    NodeId truth(const QJsonValue& value) const;
    /// The whole numbers in a value, however it nests them. A constant tensor counts as its elements.
    std::vector<int> integers(const QJsonValue& value) const;

    /// The layer's next weights.
    const Array& weight();
    /// The layer's next weights, which must have this shape; -1 allows any extent.
    Array weight(const Shape& shape);
    /// The layer's next weights, in any shape with as many elements as this one, which they are given.
    Array weightAs(Shape shape);
    /// The next weights if the layer uses a bias, else nothing.
    std::vector<float> bias(int count);

    bool channelsFirst() const { return text("data_format") == "channels_first"; }
    /// The input as [N, spatial..., C], and a result in that layout back in the layer's own.
    NodeId channelsLastInput() const;
    NodeId inOwnLayout(NodeId channelsLast) const;

    Builder& builder;
    const Layer& layer;

private:
    struct Asked {
        std::map<const Layer*, std::set<QString>> settings;
        std::set<QString> keywords;
        std::set<int> positions;
    };

    std::shared_ptr<Asked> m_asked = std::make_shared<Asked>();
    const Arguments& m_arguments;
    std::vector<Tensor> m_tensors;
    std::size_t m_weightsUsed = 0;
};

/// 0 where the tensor is 0, else 1.
NodeId truthOf(Builder& builder, const Tensor& tensor);

/// Keras saves some flags as numbers.
bool isSet(const QJsonValue& value, bool fallback);

} // namespace binpoint::keras
