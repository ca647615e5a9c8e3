#include "model/calibrate/error_feedback.h"

#include "model/graph/channels.h"
#include "model/program/rounding.h"
#include "model/quant/formats.h"
#include "model/sim/matrix.h"

namespace binpoint {
namespace {

/// Errors are passed on within blocks of this many weights, so that the work grows linearly with a layer's size.
constexpr int blockSize = 1024;

struct Block {
    std::vector<int> order;      ///< the weights, those with the liveliest inputs first
    std::vector<double> factors; ///< [order][order]: the inverse covariance's upper Cholesky factor
};

/// Some columns of the inputs, less their means, as [rows][columns].
std::vector<float> centredColumns(const LayerInputs& inputs, const std::vector<int>& columns)
{
    std::vector<float> centred;
    for (std::size_t row = 0; row < inputs.rows.size(); row += inputs.mean.size())
        for (const int column : columns)
            centred.push_back(inputs.rows[row + column] - inputs.mean[column]);
    return centred;
}

Block blockOf(const LayerInputs& inputs, int groupStart, int first, int size)
{
    const auto rows = static_cast<int>(inputs.rows.size() / inputs.mean.size());
    std::vector<int> columns = identityOrder(size);
    for (int& column : columns)
        column += groupStart + first;
    std::vector<float> products(static_cast<std::size_t>(size) * size);
    addColumnProducts(centredColumns(inputs, columns).data(), rows, size, products.data());
    const auto product = [&](int a, int b) { return products[std::max(a, b) * size + std::min(a, b)]; };

    Block block{identityOrder(size), {}};
    std::ranges::stable_sort(block.order, std::greater{}, [&](int column) { return product(column, column); });
    double meanVariance = 0;
    for (int column = 0; column < size; ++column)
        meanVariance += static_cast<double>(product(column, column)) / size;
    // Few rows show directions as still that are not. Damping keeps the errors from being heaped there.
    const double damping = (meanVariance > 0 ? meanVariance : 1) * (0.005 + 0.02 * size / rows);
    std::vector<double> covariance;
    for (const int a : block.order)
        for (const int b : block.order)
            covariance.push_back(product(a, b) + (a == b ? damping : 0));
    block.factors = inverseCholesky(covariance, size);
    for (int& column : block.order)
        column += first;
    return block;
}

struct Rounded {
    std::vector<std::int8_t> integers;
    double loss = 0;
};

Rounded rounded(std::span<const float> weights, QFormat format, const std::vector<Block>& blocks)
{
    const Quantizer quantize(format);
    const double step = format.step();
    Rounded result{std::vector<std::int8_t>(weights.size())};
    for (const Block& block : blocks) {
        const std::size_t size = block.order.size();
        std::vector<double> wanted;
        for (const int column : block.order)
            wanted.push_back(weights[column]);
        for (std::size_t k = 0; k < size; ++k) {
            const std::int32_t integer = std::max(quantize(wanted[k]), -format.highest());
            const double* factors = &block.factors[k * size];
            const double error = (wanted[k] - integer * step) / factors[k];
            for (std::size_t later = k + 1; later < size; ++later)
                wanted[later] -= error * factors[later];
            result.integers[block.order[k]] = static_cast<std::int8_t>(integer);
            result.loss += error * error;
        }
    }
    return result;
}

} // namespace

Refinement roundWithErrorFeedback(const Node& node, const LayerInputs& inputs, int bits, bool channelShifts)
{
    // The finer format has to win clearly, since its gain rests on the estimate of the covariance.
    constexpr double clearly = 0.8;
    const Array& kernel = node.weights()->kernel;
    const int channels = kernel.shape[0];
    const int depth = static_cast<int>(kernel.values.size()) / channels;
    const int perGroup = channels / groupCount(node);
    Refinement result{inputs.mean, bits, weightFractions(kernel, bits), {}};
    if (!channelShifts)
        std::ranges::fill(result.fractions, std::ranges::min(result.fractions));

    std::vector<Block> blocks;
    for (int channel = 0; channel < channels; ++channel) {
        if (channel % perGroup == 0) {
            blocks.clear();
            for (int first = 0; first < depth; first += blockSize)
                if (blocks
                        .emplace_back(
                            blockOf(inputs, channel / perGroup * depth, first, std::min(blockSize, depth - first)))
                        .factors.empty())
                    return {inputs.mean};
        }
        const auto weights = std::span(kernel.values).subspan(static_cast<std::size_t>(channel) * depth, depth);
        int& fraction = result.fractions[channel];
        Rounded best = rounded(weights, {bits, fraction}, blocks);
        // The first choice for 4 bits clips already, so the better one may lie on either side.
        for (const int other : {fraction + 1, fraction - 1}) {
            if (!channelShifts || std::max(other, fraction) >= QFormat::maxFraction || (other < fraction && bits == 8))
                continue;
            if (Rounded rival = rounded(weights, {bits, other}, blocks);
                rival.loss < (bits == 8 ? clearly : 1) * best.loss) {
                best = std::move(rival);
                fraction = other;
            }
        }
        result.kernel.insert(result.kernel.end(), best.integers.begin(), best.integers.end());
    }
    return result;
}

} // namespace binpoint
