#include "codegen/nnom/wiring.h"

#include "codegen/c/text/code.h"

#include <algorithm>

namespace binpoint::nnom {
namespace {

std::vector<std::vector<int>> readersOf(const std::vector<Layer>& layers)
{
    std::vector<std::vector<int>> readers(layers.size());
    for (int index = 0; index < std::ssize(layers); ++index)
        for (const int input : layers[index].inputs)
            readers[input].push_back(index);
    return readers;
}

} // namespace

std::string wiringText(const std::vector<Layer>& layers)
{
    const auto readers = readersOf(layers);
    std::vector<std::string> lines;
    for (std::size_t index = 0; index < layers.size(); ++index) {
        const Layer& layer = layers[index];
        const bool merges = layer.inputs.size() > 1;
        std::vector<std::string> inputs;
        for (const int input : layer.inputs) {
            // NNoM can build a merge twice if it reads a fork directly. A layer that does nothing keeps the two apart.
            const bool isFork = merges && readers[input].size() > 1;
            inputs.push_back(isFork ? fmt::format("model.hook(BaseLayer(), layer[{}])", input)
                                    : fmt::format("layer[{}]", input));
        }
        std::string made = layer.create;
        if (merges)
            made = fmt::format("model.mergex({}, {}, {})", made, inputs.size(), c::joined(inputs, ", "));
        else if (!inputs.empty())
            made = fmt::format("model.hook({}, {})", made, inputs[0]);
        lines.push_back(fmt::format("layer[{}] = {};", index, made));
        if (!layer.activation.empty())
            lines.push_back(fmt::format("model.active({}, layer[{}]);", layer.activation, index));
    }
    return c::joined(lines, "\n");
}

int blocksNeeded(const std::vector<Layer>& layers)
{
    const auto readers = readersOf(layers);
    std::vector<int> holderOf(layers.size()); // the layer that took the block which this one's output is in
    std::vector<int> owners(layers.size());
    std::vector<std::size_t> visits(layers.size());
    int held = 0;
    int most = 0;
    for (std::vector<int> pending{0}; !pending.empty();) {
        const int index = pending.back();
        pending.pop_back();
        const Layer& layer = layers[index];
        if (++visits[index] < layer.inputs.size())
            continue;
        const bool takesBlock = !layer.inPlace || layer.inputs.empty();
        holderOf[index] = takesBlock ? index : holderOf[layer.inputs[0]];
        owners[holderOf[index]] += std::max(1, static_cast<int>(readers[index].size()));
        held += takesBlock ? 1 : 0;
        most = std::max(most, held + (layer.hasScratch ? 1 : 0));
        for (const int input : layer.inputs)
            held -= --owners[holderOf[input]] == 0 ? 1 : 0;
        pending.insert(pending.end(), readers[index].rbegin(), readers[index].rend());
    }
    return most;
}

} // namespace binpoint::nnom
