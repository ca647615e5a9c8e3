#include "model/passes/each_pass.h"
#include "model/passes/variance.h"

#include <algorithm>
#include <map>
#include <set>

// Exporters write gamma * (x - mean) / root + beta in every order that algebra allows. So what follows the root of a
// variance is multiplied out, and told by its terms.

namespace binpoint::passes {
namespace {

enum Factor : unsigned { One = 0, Element = 1, Mean = 2, OverRoot = 4 };

/// Constants that repeat along x.
using Coefficient = std::vector<float>;
/// By the set of factors in each term.
using Terms = std::map<unsigned, Coefficient>;

Coefficient combined(const Coefficient& a, const Coefficient& b, auto operation)
{
    Coefficient result(std::max(a.size(), b.size()));
    for (std::size_t i = 0; i < result.size(); ++i)
        result[i] = operation(a[i % a.size()], b[i % b.size()]);
    return result;
}

bool isAll(const Coefficient& values, float value)
{
    return std::ranges::count(values, value) == std::ssize(values);
}

Terms sumOf(Terms a, const Terms& b, float sign)
{
    for (const auto& [factors, coefficient] : b) {
        Coefficient& sum = a.try_emplace(factors, Coefficient{0}).first->second;
        sum = combined(sum, coefficient, [sign](float u, float v) { return u + sign * v; });
    }
    return a;
}

std::optional<Terms> productOf(const Terms& a, const Terms& b)
{
    Terms product;
    for (const auto& [left, u] : a)
        for (const auto& [right, v] : b) {
            if ((left & right) != 0)
                return std::nullopt;
            product = sumOf(std::move(product), {{left | right, combined(u, v, std::multiplies{})}}, 1);
        }
    return product;
}

bool isCurve(const Node& node, Curve curve)
{
    return node.is<op::Unary>() && node.as<op::Unary>()->curve == curve;
}

/// The root of one variance, or its reciprocal, and what is made of it.
class Normalization {
public:
    Normalization(Editor& editor, NodeId root, Variance variance)
        : m_editor(editor), m_root(root), m_variance(std::move(variance)), m_shape(editor[m_variance.x].shape)
    {
    }

    /// Rewrites the node if it is the normalised x, scaled and offset or not. Gives the Normalize.
    std::optional<NodeId> rewrite(NodeId id, const std::vector<std::vector<NodeId>>& readers)
    {
        constexpr int deepest = 6;
        m_afterRoot.clear();
        Terms terms = expand(id, deepest).value_or(Terms{});
        const auto take = [&](unsigned factors) {
            auto term = terms.extract(factors);
            return term ? term.mapped() : Coefficient{0};
        };
        const Coefficient gamma = take(Element | OverRoot);
        const Coefficient ofMean = take(Mean | OverRoot);
        const Coefficient beta = take(One);
        if (!terms.empty() || isAll(gamma, 0) || m_editor[id].shape != m_shape ||
            !isAll(m_variance.normalize.centred ? combined(gamma, ofMean, std::plus{}) : ofMean, 0))
            return std::nullopt;

        // The last nodes of the old spelling take on the new one, so nothing else may read them.
        const std::ptrdiff_t needed = 1 + (isAll(gamma, 1) ? 0 : 1) + (isAll(beta, 0) ? 0 : 1);
        if (std::ssize(m_afterRoot) < needed)
            return std::nullopt;
        const std::vector<NodeId> slots(std::prev(m_afterRoot.end(), needed), m_afterRoot.end());
        const auto isSlot = [&](NodeId reader) { return std::ranges::count(slots, reader) > 0; };
        for (const NodeId slot : slots)
            if (slot != id && (m_editor.isOutput(slot) || !std::ranges::all_of(readers[slot], isSlot)))
                return std::nullopt;
        spell(slots, gamma, beta);
        return slots.front();
    }

private:
    void spell(const std::vector<NodeId>& slots, const Coefficient& gamma, const Coefficient& beta)
    {
        for (const NodeId member : m_afterRoot)
            if (member < slots.front())
                m_editor.inheritSources(slots.front(), member);
        m_editor.inheritSources(slots.front(), m_root);
        for (const NodeId member : m_variance.members)
            m_editor.inheritSources(slots.front(), member);
        auto slot = slots.begin();
        const auto become = [&](Operation operation, std::vector<NodeId> operands) {
            m_editor[*slot].operation = std::move(operation);
            m_editor[*slot].shape = m_shape;
            m_editor.setInputs(*slot++, std::move(operands));
        };
        become(m_variance.normalize, {m_variance.x});
        if (!isAll(gamma, 1))
            become(op::Binary{op::Binary::Kind::Multiply}, {slot[-1], constantOf(gamma)});
        if (!isAll(beta, 0))
            become(op::Binary{op::Binary::Kind::Add}, {slot[-1], constantOf(beta)});
    }

    NodeId constantOf(const Coefficient& values)
    {
        Shape shape = m_shape;
        for (int& length : shape)
            length = elementCount(shape) > std::ssize(values) ? 1 : length;
        return m_editor.addConstant({shape, values});
    }

    std::optional<Terms> expandConstant(const Node& node) const
    {
        Shape repeating = m_shape;
        if (node.rank() != std::ssize(m_shape))
            return std::nullopt;
        for (int axis = 0; axis < node.rank() && node.shape[axis] == 1; ++axis)
            repeating[axis] = 1;
        if (broadcastShapes(node.shape, repeating) != repeating)
            return std::nullopt;
        Coefficient values;
        for (const int element : broadcastView(node.shape, repeating).elements())
            values.push_back((*node.as<op::Constant>()->values)[element]);
        return Terms{{One, std::move(values)}};
    }

    std::optional<Terms> expand(NodeId id, int depth)
    {
        using enum op::Binary::Kind;
        const Node& node = m_editor[id];
        const bool rootIsPlain = isCurve(m_editor[m_root], {Curve::Kind::Sqrt});
        if (id == m_variance.x)
            return Terms{{Element, {1}}};
        if (node.is<op::Constant>())
            return expandConstant(node);
        if (isMeanOf(m_editor, id, m_variance.x, m_variance.normalize.axes))
            return Terms{{Mean, {1}}};
        if (rootIsPlain ? isCurve(node, {Curve::Kind::Power, -1}) && node.inputs[0] == m_root : id == m_root) {
            m_afterRoot.insert(id);
            return Terms{{OverRoot, {1}}};
        }
        const bool overRoot = rootIsPlain && m_editor.isBinary(id, Divide) && node.inputs[1] == m_root;
        const bool multiplies = overRoot || m_editor.isBinary(id, Multiply);
        if (depth == 0 || node.loop != m_editor[m_root].loop ||
            !(multiplies || m_editor.isBinary(id, Add) || m_editor.isBinary(id, Subtract)))
            return std::nullopt;
        const std::optional<Terms> a = expand(node.inputs[0], depth - 1);
        const std::optional<Terms> b = overRoot ? Terms{{OverRoot, {1}}} : expand(node.inputs[1], depth - 1);
        if (!a || !b)
            return std::nullopt;
        if (overRoot || m_afterRoot.contains(node.inputs[0]) || m_afterRoot.contains(node.inputs[1]))
            m_afterRoot.insert(id);
        return multiplies ? productOf(*a, *b) : sumOf(*a, *b, m_editor.isBinary(id, Add) ? 1 : -1);
    }

    Editor& m_editor;
    NodeId m_root;
    Variance m_variance;
    Shape m_shape;
    std::set<NodeId> m_afterRoot; ///< of the nodes that were expanded, those that depend on the root
};

/// The scale and the offset that follow belong to the normalisation.
void markInside(Editor& editor, NodeId id)
{
    for (const op::Binary::Kind kind : {op::Binary::Kind::Multiply, op::Binary::Kind::Add}) {
        const std::optional<NodeId> next = editor.soleReader(id);
        if (next && editor.isBinary(*next, kind) && editor.constant(editor[*next].inputs[1])) {
            editor[id].inner = true;
            id = *next;
        }
    }
}

} // namespace

void recogniseNormalizations(Graph& graph)
{
    constexpr int mostTried = 12;
    Editor editor(graph);
    const std::vector<std::vector<NodeId>> readers = graph.readers();
    for (const NodeId root : graph.layers()) {
        if (!isCurve(graph[root], {Curve::Kind::Sqrt}) && !isCurve(graph[root], {Curve::Kind::Power, -0.5}))
            continue;
        const std::optional<Variance> variance = varianceAt(editor, graph[root].inputs[0]);
        if (!variance)
            continue;
        Normalization normalization(editor, root, *variance);
        std::set<NodeId> ahead(readers[root].begin(), readers[root].end());
        for (int tried = 0; tried < mostTried && !ahead.empty(); ++tried) {
            const NodeId id = ahead.extract(ahead.begin()).value();
            if (const std::optional<NodeId> normalize = normalization.rewrite(id, readers)) {
                markInside(editor, *normalize);
                break;
            }
            ahead.insert(readers[id].begin(), readers[id].end());
        }
    }
}

} // namespace binpoint::passes
