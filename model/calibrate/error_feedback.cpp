#include "model/calibrate/error_feedback.h"

#include "model/graph/channels.h"
#include "model/program/rounding.h"
#include "model/quant/formats.h"
#include "model/sim/matrix.h"

#include <numeric>

namespace binpoint {
namespace {

/// Errors are passed on within blocks of this many weights, so that the work grows linearly with a layer's size.
constexpr int blockSize = 1024;

struct Block {
    std::vector<int> order;         ///< the weights, those with the liveliest inputs first
    std::vector<double> covariance; ///< [order][order]
    std::vector<double> factors;    ///< likewise: its inverse's upper Cholesky factor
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

Block blockOf(const LayerInputs& inputs, int bits, int groupStart, int first, int size)
{
    const auto rows = static_cast<int>(inputs.rows.size() / inputs.mean.size());
    std::vector<int> columns = identityOrder(size);
    for (int& column : columns)
        column += groupStart + first;
    std::vector<float> products(static_cast<std::size_t>(size) * size);
    addColumnProducts(centredColumns(inputs, columns).data(), rows, size, products.data());
    const auto product = [&](int a, int b) { return products[std::max(a, b) * size + std::min(a, b)]; };

    Block block{identityOrder(size), {}, {}};
    std::ranges::stable_sort(block.order, std::greater{}, [&](int column) { return product(column, column); });
    double meanVariance = 0;
    for (int column = 0; column < size; ++column)
        meanVariance += static_cast<double>(product(column, column)) / size;
    // Few rows show directions as still that are not. Damping keeps the errors from being heaped there, and the
    // larger errors of 4 bits need more of it.
    const double damping =
        (meanVariance > 0 ? meanVariance : 1) * (bits == 8 ? 0.005 + 0.02 * size / rows : 0.01 + 0.3 * size / rows);
    for (const int a : block.order)
        for (const int b : block.order)
            block.covariance.push_back(product(a, b) + (a == b ? damping : 0));
    block.factors = inverseCholesky(block.covariance, size);
    for (int& column : block.order)
        column += first;
    return block;
}

/// [order][order]: the products of each noisy input with what each input lacks of its clean value.
std::vector<float> driftOf(const Block& block, int groupStart, const LayerInputs& clean, const LayerInputs& noisy)
{
    std::vector<float> inputs;
    std::vector<float> lacks;
    for (const int place : block.order)
        for (std::size_t column = groupStart + place, i = column; i < noisy.rows.size(); i += noisy.mean.size()) {
            inputs.push_back(noisy.rows[i] - noisy.mean[column]);
            lacks.push_back(clean.rows[i] - clean.mean[column] - inputs.back());
        }
    const int size = static_cast<int>(block.order.size());
    std::vector<float> products(block.factors.size());
    multiplyByTransposed(inputs.data(), lacks.data(), products.data(), size, size,
                         static_cast<int>(inputs.size()) / size, size);
    return products;
}

struct Rounded {
    std::vector<std::int8_t> integers;
    double loss = 0;
};

/// Only 4 bits cannot spare their lowest integer.
std::int32_t lowestWeight(QFormat format)
{
    return format.bits == 4 ? format.lowest() : -format.highest();
}

/// Moves one integer at a time to where it is best, given all the others. Returns the change in the loss.
double polish(std::vector<std::int8_t>& integers, std::span<const float> weights, QFormat format, const Block& block)
{
    constexpr int mostSweeps = 4;
    const std::size_t size = block.order.size();
    const double step = format.step();
    std::vector<double> pull(size); // the covariance times the errors
    const auto addError = [&](std::size_t k, double error) {
        for (std::size_t other = 0; other < size; ++other)
            pull[other] += error * block.covariance[k * size + other];
    };
    for (std::size_t k = 0; k < size; ++k)
        addError(k, weights[block.order[k]] - integers[block.order[k]] * step);
    double change = 0;
    for (int sweep = 0; sweep < mostSweeps; ++sweep)
        for (std::size_t k = 0; k < size; ++k) {
            std::int8_t& integer = integers[block.order[k]];
            const double variance = block.covariance[k * size + k];
            const double best = std::clamp<double>(std::round(integer + pull[k] / variance / step),
                                                   lowestWeight(format), format.highest());
            if (const double move = (best - integer) * step; move != 0) {
                change += move * (move * variance - 2 * pull[k]);
                addError(k, -move);
                integer = static_cast<std::int8_t>(best);
            }
        }
    return change;
}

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
            const std::int32_t integer = std::max(quantize(wanted[k]), lowestWeight(format));
            const double* factors = &block.factors[k * size];
            const double error = (wanted[k] - integer * step) / factors[k];
            for (std::size_t later = k + 1; later < size; ++later)
                wanted[later] -= error * factors[later];
            result.integers[block.order[k]] = static_cast<std::int8_t>(integer);
            result.loss += error * error;
        }
        if (format.bits == 4)
            result.loss += polish(result.integers, weights, format, block);
    }
    return result;
}

/// Calls `visit` with each channel, its weights and their blocks. Gives false if a covariance has no inverse.
template <class Visit>
bool forEachChannel(const Node& node, const LayerInputs& inputs, int bits, Visit visit)
{
    const Array& kernel = node.weights()->kernel;
    const int channels = kernel.shape[0];
    const int depth = static_cast<int>(kernel.values.size()) / channels;
    const int perGroup = channels / groupCount(node);
    std::vector<Block> blocks;
    for (int channel = 0; channel < channels; ++channel) {
        if (channel % perGroup == 0) {
            blocks.clear();
            for (int first = 0; first < depth; first += blockSize) {
                blocks.push_back(
                    blockOf(inputs, bits, channel / perGroup * depth, first, std::min(blockSize, depth - first)));
                if (blocks.back().factors.empty())
                    return false;
            }
        }
        visit(channel, std::span(kernel.values).subspan(static_cast<std::size_t>(channel) * depth, depth), blocks);
    }
    return true;
}

/// Tries the neighbours of a channel's fraction, and moves that to the best.
Rounded bestRounded(std::span<const float> weights, int bits, int& fraction, const std::vector<Block>& blocks)
{
    // In 8 bits the finer format has to win clearly, since its gain rests on the estimate of the covariance.
    const double clearly = bits == 8 ? 0.8 : 1;
    Rounded best = rounded(weights, {bits, fraction}, blocks);
    // The first choice for 4 bits clips already, so the better one may lie on either side.
    for (const int other : {fraction + 1, fraction - 1}) {
        if (std::max(other, fraction) >= QFormat::maxFraction || (other < fraction && bits == 8))
            continue;
        if (Rounded rival = rounded(weights, {bits, other}, blocks); rival.loss < clearly * best.loss) {
            best = std::move(rival);
            fraction = other;
        }
    }
    return best;
}

} // namespace

Refinement roundWithErrorFeedback(const Node& node, const LayerInputs& inputs, int bits, bool channelShifts)
{
    Refinement result{inputs.mean, bits, weightFractions(node.weights()->kernel, bits), {}};
    if (!channelShifts)
        std::ranges::fill(result.fractions, std::ranges::min(result.fractions));
    const bool isDone = forEachChannel(node, inputs, bits, [&](int channel, auto weights, const auto& blocks) {
        int& fraction = result.fractions[channel];
        const Rounded best =
            channelShifts ? bestRounded(weights, bits, fraction, blocks) : rounded(weights, {bits, fraction}, blocks);
        result.kernel.insert(result.kernel.end(), best.integers.begin(), best.integers.end());
    });
    return isDone ? result : Refinement{inputs.mean};
}

void makeUpForInputs(Node& node, const LayerInputs& clean, const LayerInputs& noisy)
{
    Weights fitted = *node.weights();
    const int depth = static_cast<int>(fitted.kernel.values.size() / fitted.bias.size());
    const int perGroup = node.shape.back() / groupCount(node);
    std::vector<std::vector<float>> drifts; // by block
    forEachChannel(node, noisy, 4, [&](int channel, auto weights, const std::vector<Block>& blocks) {
        if (channel % perGroup == 0) {
            drifts.clear();
            for (const Block& block : blocks)
                drifts.push_back(driftOf(block, channel / perGroup * depth, clean, noisy));
        }
        for (std::size_t b = 0; b < blocks.size(); ++b) {
            const std::vector<int>& order = blocks[b].order;
            const std::size_t size = order.size();
            std::vector<double> pull(size);
            for (std::size_t i = 0; i < size; ++i)
                for (std::size_t k = 0; k < size; ++k)
                    pull[i] += static_cast<double>(drifts[b][i * size + k]) * weights[order[k]];
            for (std::size_t i = 0; i < size; ++i) { // times the covariance's inverse, which is U^T * U
                const double* factors = &blocks[b].factors[i * size];
                const double share = std::inner_product(pull.begin(), pull.end(), factors, 0.0);
                for (std::size_t k = i; k < size; ++k)
                    fitted.kernel.values[channel * depth + order[k]] += static_cast<float>(share * factors[k]);
            }
        }
    });
    node.setWeights(std::move(fitted));
}

std::vector<std::vector<double>> nibbleNoise(const Node& node, const LayerInputs& inputs,
                                             const std::vector<float>& factors)
{
    const auto rows = static_cast<double>(inputs.rows.size()) / static_cast<double>(inputs.mean.size());
    std::vector<std::vector<double>> noise(node.shape.back(), std::vector<double>(factors.size()));
    forEachChannel(node, inputs, 4, [&](int channel, auto weights, const auto& blocks) {
        Array scaled{{1, static_cast<int>(weights.size())}, std::vector<float>(weights.size())};
        for (std::size_t trial = 0; trial < factors.size(); ++trial) {
            const float factor = factors[trial];
            std::ranges::transform(weights, scaled.values.begin(), [&](float weight) { return weight * factor; });
            int fraction = weightFractions(scaled, 4).front();
            noise[channel][trial] = bestRounded(scaled.values, 4, fraction, blocks).loss / (factor * factor * rows);
        }
    });
    return noise;
}

} // namespace binpoint
