#include "app/cli/weights.h"

#include "app/cli/console.h"
#include "model/analysis/stored_tensors.h"
#include "model/data/output_file.h"

namespace binpoint::cli {
namespace {

std::vector<StoredTensor> tensorsNamed(const Loaded& loaded, const std::string& layer, bool asSaved)
{
    if (!asSaved) {
        const Program program = loaded.program(false);
        const std::vector<NodeId> weighted = weightedNodes(*program.graph, layer);
        return storedTensors(program, weighted.size() == 1 ? weighted[0] : findLayer(*program.graph, layer));
    }
    if (!loaded.opened.model)
        refuse("--as-saved needs the project's model, which cannot be read");
    const std::vector<SavedLayer>& layers = loaded.opened.model->savedLayers;
    const auto found = std::ranges::find(layers, layer, &SavedLayer::name);
    if (found == layers.end())
        refuse("the file has no layer named '{}'; `inspect --as-saved` lists the names", layer);
    return storedTensors(*found);
}

} // namespace

void showWeights(const Loaded& loaded, const std::string& layer, bool asSaved)
{
    const std::vector<StoredTensor> tensors = tensorsNamed(loaded, layer, asSaved);
    if (tensors.empty())
        refuse("layer '{}' has no weights", layer);
    const bool hasScales = !std::ranges::all_of(
        tensors, [](const StoredTensor& tensor) { return std::ranges::all_of(tensor.formats, &QFormat::isPlain); });
    print(fmt::format("tensor,row,column,float,integer,{}", hasScales ? "scale,zero_point" : "fraction_bits"));
    for (const StoredTensor& tensor : tensors) {
        const std::string name = csvCell(tensor.name);
        const std::size_t width = tensor.columns();
        const auto integerText = [&](std::size_t i) {
            const QFormat& format = tensor.formats[i / width];
            return hasScales ? fmt::format("{},{},{}", tensor.integers[i], static_cast<float>(format.step()),
                                           format.zeroPoint)
                             : fmt::format("{},{}", tensor.integers[i], format.fraction);
        };
        for (std::size_t i = 0; i < tensor.reals->values.size(); ++i)
            print(fmt::format("{},{},{},{},{}", name, i / width, i % width, tensor.reals->values[i],
                              tensor.integers.empty() ? "," : integerText(i)));
    }
}

} // namespace binpoint::cli
