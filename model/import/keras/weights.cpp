#include "model/import/keras/weights.h"

#include "model/import/keras/layer_table.h"
#include "model/import/keras/wrappers.h"

#include <QRegularExpression>

#include <algorithm>

namespace binpoint::keras {
namespace {

/// One place in a list of weights.
struct Slot {
    Layer* owner = nullptr;
    bool isStatistic = false;
    bool isTrainable = false;
};

/// The places of a layer's weights and its inner layers'. Nothing if one of these layers is unknown.
std::optional<std::vector<Slot>> slotsOf(Layer& layer)
{
    const LayerRule* rule = findRule(layer);
    if (!rule && layer.kind != Layer::Kind::Model && layer.kind != Layer::Kind::Input)
        return std::nullopt;
    const WeightCount count = rule && rule->weights ? rule->weights(layer.config) : WeightCount{};
    std::vector<Slot> places(count.learnt, {&layer, false, true});
    places.insert(places.end(), count.statistics, {&layer, true, false});
    for (Layer& inner : layer.inner) {
        const auto innerPlaces = slotsOf(inner);
        if (!innerPlaces)
            return std::nullopt;
        places.insert(places.end(), innerPlaces->begin(), innerPlaces->end());
    }
    // Keras lists the trainable weights first: version 2 at every level, version 3 only at the outermost.
    if (!layer.keras3)
        std::stable_partition(places.begin(), places.end(), std::mem_fn(&Slot::isTrainable));
    if (!layer.config.value("trainable").toBool(true))
        for (Slot& place : places)
            place.isTrainable = false;
    return places;
}

void clearWeights(Layer& layer)
{
    layer.weights.emplace();
    for (Layer& inner : layer.inner)
        clearWeights(inner);
}

bool namesStatistic(const std::string& path)
{
    static const QRegularExpression statistic("(mean|variance|stddev|count)[^/]*$");
    return QString::fromStdString(path).contains(statistic);
}

void assignList(Layer& layer, const Hdf5Contents& file)
{
    const std::string group = "model_weights/" + layer.name;
    std::vector<std::string> names = file.texts(group, "weight_names");
    // Older random layers save their generator's state among the weights.
    std::erase_if(names, [](const std::string& name) { return name.find("StateVar") != std::string::npos; });

    const auto arrayNamed = [&](const std::string& name) -> const Array& {
        const auto array = file.arrays.find(group + "/" + name);
        if (array == file.arrays.end())
            refuse("the weights '{}' of layer '{}' are missing, or are not numbers", name, layer.name);
        return array->second;
    };
    const Wrappers wrappers(layer, names, arrayNamed);
    std::optional<std::vector<Slot>> places =
        layer.inner.empty() ? std::vector<Slot>(names.size(), {&layer}) : slotsOf(layer);
    if (!places)
        return;
    std::stable_partition(places->begin(), places->end(), std::mem_fn(&Slot::isTrainable));
    if (places->size() != names.size())
        refuse("layer '{}' needs {} arrays of weights, but the file lists {}", layer.name, places->size(),
               names.size());
    clearWeights(layer);
    for (std::size_t i = 0; i < names.size(); ++i) {
        if ((*places)[i].isStatistic && !namesStatistic(names[i]))
            refuse("the weights of layer '{}' are not in the order that its description implies. Save the model in the "
                   ".keras format instead",
                   layer.name);
        (*places)[i].owner->weights->push_back(arrayNamed(names[i]));
    }
    wrappers.apply();
}

class ArchiveReader {
public:
    explicit ArchiveReader(const Hdf5Contents& file) : m_file(file) {}

    /// The path is empty or ends in a slash.
    void assign(Layer& layer, const std::string& path)
    {
        layer.weights = variables(path);
        if (layer.inner.empty())
            appendParts(layer, path);
        shareWithTwin(layer);

        std::map<std::string, int> classCounts;
        for (std::size_t i = 0; i < layer.inner.size(); ++i) {
            Layer& inner = layer.inner[i];
            if (inner.kind == Layer::Kind::Operation && inner.keras3)
                continue;
            std::string name = snakeCase(inner.className);
            if (const int earlier = classCounts[name]++; earlier > 0)
                name += "_" + std::to_string(earlier);
            assign(inner, path + innerFolder(layer, path, i, name) + "/");
        }
    }

private:
    std::vector<Array> variables(const std::string& path) const
    {
        std::vector<Array> arrays;
        for (auto found = m_file.arrays.find(path + "vars/0"); found != m_file.arrays.end();
             found = m_file.arrays.find(path + "vars/" + std::to_string(arrays.size())))
            arrays.push_back(found->second);
        return arrays;
    }

    /// Adds the weights of the inner layers that a built-in layer's description does not mention.
    void appendParts(Layer& layer, const std::string& path) const
    {
        for (const char* part : {"cell/", "query_dense/", "key_dense/", "value_dense/", "output_dense/"})
            for (const char* prefix : {"", "_"})
                std::ranges::move(variables(path + prefix + part), std::back_inserter(*layer.weights));
    }

    /// A layer that several models use is saved only where Keras met it first.
    void shareWithTwin(Layer& layer)
    {
        const Layer*& twin = m_withWeights[{layer.className, layer.config.value("name").toString()}];
        if (!layer.weights->empty())
            twin = &layer;
        else if (twin)
            layer.weights = twin->weights;
    }

    std::string innerFolder(const Layer& layer, const std::string& path, std::size_t index,
                            const std::string& name) const
    {
        if (layer.kind == Layer::Kind::Model) {
            const std::string early = "_layer_checkpoint_dependencies/"; // Keras 2.12 and 2.13
            const auto next = m_file.arrays.lower_bound(path + early);
            return (next != m_file.arrays.end() && next->first.starts_with(path + early) ? early : "layers/") + name;
        }
        if (layer.className == "Bidirectional")
            return index == 0 ? "forward_layer" : "backward_layer";
        if (layer.className == "StackedRNNCells")
            return "cells/" + name;
        return layer.className == "RNN" ? "cell" : "layer";
    }

    const Hdf5Contents& m_file;
    std::map<std::pair<std::string, QString>, const Layer*> m_withWeights; ///< by class and name
};

} // namespace

void assignListedWeights(Layer& model, const Hdf5Contents& file)
{
    for (Layer& layer : model.inner)
        assignList(layer, file);
}

void assignArchivedWeights(Layer& model, const Hdf5Contents& file)
{
    ArchiveReader(file).assign(model, {});
}

} // namespace binpoint::keras
