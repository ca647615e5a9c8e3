#include "codegen/c/kernels/portable.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"

#include <cmath>

namespace binpoint::c {
namespace {

void addElements(Work& work, const Layer& layer, double count)
{
    work.add(layer.isFloat()                 ? Effort::FloatElement
             : exactType(layer) == Type::I64 ? Effort::WideElement
                                             : Effort::Element,
             count);
}

void addLookUps(Work& work, const Layer& layer, double count)
{
    const Table& table = std::get<Table>(layer.arithmetic().rule);
    if (table.octaveBits > 0 || table.spacing > 0)
        work.add(table.octaveBits > 0 ? Effort::OctaveLookUp : Effort::Interpolation, count);
}

void addMoves(Work& work, const Layer& layer, int operand, double count)
{
    const Shape& shape = layer.operand(operand).shape;
    const bool inWords = !layer.node().is<op::Transpose, op::Gather, op::StepInput, op::StepOutput>() &&
                         !shape.empty() && shape.back() * typeBytes(layer.type()) % 4 == 0;
    if (const auto* gather = layer.node().as<op::Gather>())
        work.add(Effort::Run, 2 * count / splitAt(shape, {gather->axis, 1}).inner);
    if (movesUnchanged(layer, operand))
        work.add(Effort::Copy, inWords ? count * typeBytes(layer.type()) / 4 : count);
    else
        addElements(work, layer, count);
}

void addCurveWork(Work& work, const Layer& layer, const Curve& curve)
{
    const double size = layer.node().size();
    if (!layer.isFloat() && std::holds_alternative<Table>(layer.arithmetic().rule)) {
        constexpr double entriesInARead = 8;
        work.constantPasses = std::min(
            size * entriesInARead / static_cast<double>(std::get<Table>(layer.arithmetic().rule).entries.size()), 1.0);
        work.add(Effort::LookUp, size);
        addLookUps(work, layer, size);
    } else if (layer.isFloat() && curve.kind != Curve::Kind::Identity && curve.kind != Curve::Kind::LeakyRelu) {
        work.add(Effort::FloatCurve, size);
    } else {
        addElements(work, layer, size);
    }
}

void addNormalizeWork(Work& work, const Layer& layer, const op::Normalize& normalize)
{
    const double size = layer.node().size();
    const double lines = size / splitAt(layer.node().shape, normalize.axes).length;
    work.add(layer.isFloat() ? Effort::FloatCurve : Effort::Root, lines);
    if (layer.isFloat())
        work.add(Effort::FloatElement, 3 * size);
    else
        work.add(Effort::Deviation,
                 typeBytes(layer.operandType()) == 1 && layer.optimize == Optimize::Speed ? size : 4 * size);
}

void addSpectrumWork(Work& work, const Layer& layer, const op::Spectrum& spectrum)
{
    const double frames = std::ceil(static_cast<double>(layer.node().size()) / layer.node().shape.back() /
                                    (spectrum.kind == op::Spectrum::Kind::Complex ? spectrum.bins() : 1));
    work.add(layer.isFloat() ? Effort::FloatButterfly : Effort::Butterfly,
             frames * spectrum.length * std::log2(spectrum.length));
    work.constantPasses = frames;
}

} // namespace

void addPortableWork(Work& work, const Layer& layer)
{
    const Node& node = layer.node();
    const double size = node.is<op::Pool>() ? WindowLoops(layer).outputPixels() * node.shape.back() : node.size();
    if (node.is<op::MatMul>()) {
        const double products = size * layer.operand().shape.back();
        work.add(layer.isFloat() ? Effort::FloatProduct : Effort::LoneProduct, products);
        work.add(Effort::WideProduct, exactType(layer) == Type::I64 ? products : 0);
        addElements(work, layer, size);
    } else if (node.is<op::Pool, op::Reduce, op::TopK>()) {
        const double read = node.is<op::Pool>() ? size * WindowLoops(layer).taps() : layer.operand().size();
        work.add(layer.isFloat() ? Effort::FloatElement : node.is<op::Pool>() ? Effort::PooledTap : Effort::Copy, read);
        work.add(Effort::Run, node.is<op::Pool>() ? size / 2 : 3 * size);
        addElements(work, layer, size);
    } else if (const auto* binary = node.as<op::Binary>()) {
        const bool broadcasts = layer.operand().shape != layer.operand(1).shape;
        addElements(work, layer, size);
        work.add(Effort::Run, broadcasts ? size / layer.node().shape.back() : 0);
        work.add(Effort::Quotient, binary->kind == op::Binary::Kind::Divide && !layer.isFloat() ? size : 0);
    } else if (const auto* unary = node.as<op::Unary>()) {
        addCurveWork(work, layer, unary->curve);
    } else if (node.is<op::Softmax>()) {
        work.add(layer.isFloat() ? Effort::FloatCurve : Effort::Share, size);
        if (!layer.isFloat())
            addLookUps(work, layer, 2 * size);
    } else if (const auto* normalize = node.as<op::Normalize>()) {
        addNormalizeWork(work, layer, *normalize);
    } else if (const auto* spectrum = node.as<op::Spectrum>()) {
        addSpectrumWork(work, layer, *spectrum);
    } else if (node.is<op::Interpolate>()) {
        addElements(work, layer, 2.5 * size);
    } else if (node.is<op::Concat>()) {
        for (int operand = 0; operand < std::ssize(node.inputs); ++operand)
            if (!layer.operandsInPlace[operand] || !movesUnchanged(layer, operand))
                addMoves(work, layer, operand, layer.operand(operand).size());
    } else if (!node.weights() && !node.inputs.empty() && !layer.ring) {
        addMoves(work, layer, 0, node.is<op::StepOutput>() ? layer.operand().size() : size);
    }
}

} // namespace binpoint::c
