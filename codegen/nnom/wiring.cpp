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

constexpr int alignment = 8;

int aligned(int bytes)
{
    return (std::max(bytes, 1) + alignment - 1) / alignment * alignment;
}

/// The bytes of each memory block. Like NNoM's compiler, this walks the layers depth first and takes the first free
/// one.
std::vector<int> blockSizes(const std::vector<Layer>& layers)
{
    const auto readers = readersOf(layers);
    std::vector<int> sizes;
    std::vector<std::size_t> owners;
    const auto take = [&](int bytes) {
        const std::size_t block = std::ranges::find(owners, 0U) - owners.begin();
        owners.resize(std::max(owners.size(), block + 1));
        sizes.resize(owners.size());
        sizes[block] = std::max(sizes[block], aligned(bytes));
        return block;
    };
    std::vector<std::size_t> blockOf(layers.size());
    std::vector<std::size_t> visits(layers.size());
    for (std::vector<int> pending{0}; !pending.empty();) {
        const int index = pending.back();
        pending.pop_back();
        const Layer& layer = layers[index];
        if (++visits[index] < layer.inputs.size())
            continue;
        const std::size_t scratch = layer.scratchBytes ? take(*layer.scratchBytes) : 0;
        if (layer.scratchBytes)
            ++owners[scratch];
        blockOf[index] = !layer.inPlace || layer.inputs.empty() ? take(layer.outputBytes) : blockOf[layer.inputs[0]];
        owners[blockOf[index]] += std::max<std::size_t>(1, readers[index].size());
        if (layer.scratchBytes)
            --owners[scratch];
        for (const int input : layer.inputs)
            --owners[blockOf[input]];
        pending.insert(pending.end(), readers[index].rbegin(), readers[index].rend());
    }
    return sizes;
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
    return static_cast<int>(blockSizes(layers).size());
}

std::int64_t staticMemoryBytes(const std::vector<Layer>& layers)
{
    // The largest of NNoM's structures of each kind, on x86-64.
    constexpr int link = 56;
    constexpr int tensor = 56;
    constexpr int wholeLayer = 160 + 2 * link + 24 + tensor + 8; // with its scratch record, and its pointer
    constexpr int activation = 32;
    constexpr int hook = 16;
    constexpr int cell = 168;

    const auto readers = readersOf(layers);
    std::int64_t bytes = alignment; // the last byte is never handed out
    for (const int block : blockSizes(layers))
        bytes += block;
    for (std::size_t index = 0; index < layers.size(); ++index) {
        const Layer& layer = layers[index];
        bytes += wholeLayer + (layer.activation.empty() ? 0 : activation) + hook * std::ssize(readers[index]) +
                 (layer.stateBytes > 0 ? cell + aligned(layer.stateBytes) : 0);
        // The firmware's buffers have tensors of their own.
        if (layer.inputs.empty() || readers[index].empty())
            bytes += 2 * tensor;
        for (const int input : layer.inputs)
            if (layer.inputs.size() > 1)
                bytes += link + (readers[input].size() > 1 ? wholeLayer : 0);
    }
    return bytes;
}

} // namespace binpoint::nnom
