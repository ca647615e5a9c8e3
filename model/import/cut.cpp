#include "model/base/audience.h"
#include "model/base/text.h"
#include "model/import/importer.h"

#include <algorithm>
#include <fmt/ranges.h>
#include <set>

namespace binpoint {
namespace {

/// By saved layer: whether one of these needs it.
std::vector<bool> layersBefore(const Model& model, std::vector<int> pending)
{
    std::vector<bool> needed(model.savedLayers.size());
    while (!pending.empty()) {
        const int layer = pending.back();
        pending.pop_back();
        if (!needed[layer])
            pending.insert(pending.end(), model.savedLayers[layer].inputs.begin(),
                           model.savedLayers[layer].inputs.end());
        needed[layer] = true;
    }
    return needed;
}

class Cutter {
public:
    Cutter(Model& model, const Builder& builder, const std::vector<SavedTensor>& tensors)
        : m_model(model), m_builder(builder), m_tensors(tensors)
    {
    }

    /// The ports for a cut, with those that carry state. Problems of layers that they do not need are dropped.
    std::vector<Port> cut(const ImportOptions& options)
    {
        std::vector<std::string> names = options.outputs;
        for (const auto& [output, input] : options.states)
            names.push_back(output);
        for (const SavedTensor& tensor : m_tensors)
            if (options.findsState && tensor.node && !tensor.output.empty())
                names.push_back(tensor.output);
        std::vector<Port> ports;
        std::vector<int> layers;
        std::set<std::string> taken;
        for (const std::string& name : names)
            if (const SavedTensor* tensor = taken.insert(name).second ? find(name) : nullptr) {
                layers.push_back(tensor->layer);
                if (tensor->node)
                    ports.push_back({name, *tensor->node});
            }
        forgetAllBut(layersBefore(m_model, layers));
        if (ports.size() < layers.size() && !hasErrors(m_model.problems))
            m_model.problems.push_back({.text = "the model cannot be cut at a constant, or at a list of tensors"});
        return ports;
    }

    void suggestRemedies()
    {
        for (Problem& problem : m_model.problems)
            if (const std::optional<std::string> input =
                    problem.severity == Problem::Severity::Error ? settingBehind(problem.layer) : std::nullopt)
                problem.text += fmt::format(". It reads the input '{}', which you can fix {}", *input,
                                            advice("with --constant " + shellWord(*input + "=VALUE"), "in the graph"));
        m_model.suggestedCut = lastGoodTensors();
        if (m_model.suggestedCut.empty())
            return;
        std::string flags;
        for (const std::string& name : m_model.suggestedCut)
            flags += " --output " + shellWord(name);
        m_model.problems.push_back(
            {.text = fmt::format(
                 "the layers before that can be used: cut the model {}, and do the rest in the firmware",
                 advice("with" + flags, fmt::format("at '{}'", fmt::join(m_model.suggestedCut, "' and '"))))});
    }

private:
    const SavedTensor* find(const std::string& name)
    {
        const auto layerName = [&](const SavedTensor& tensor) -> auto&
        {
            return m_model.savedLayers[tensor.layer].name;
        };
        for (const auto found :
             {std::ranges::find(m_tensors, name, &SavedTensor::output),
              std::ranges::find(m_tensors, name, &SavedTensor::name), std::ranges::find(m_tensors, name, layerName)})
            if (found != m_tensors.end() && !name.empty())
                return &*found;
        m_model.problems.push_back(
            {.text = fmt::format("the model has no tensor or layer named '{}'; {} lists the layers", name,
                                 advice("`inspect --as-saved`", "the graph as saved"))});
        return nullptr;
    }

    void forgetAllBut(const std::vector<bool>& needed)
    {
        std::set<std::string> needless;
        for (std::size_t layer = 0; layer < needed.size(); ++layer)
            if (!needed[layer])
                needless.insert(m_model.savedLayers[layer].name);
        std::erase_if(m_model.problems, [&](const Problem& problem) { return needless.contains(problem.layer); });
        std::erase_if(m_model.freeInputs, [&](const FreeInput& input) { return needless.contains(input.name); });
    }

    /// An input of a few numbers, such as a sample rate, that alone gives one of a refused layer's operands.
    std::optional<std::string> settingBehind(const std::string& layer) const
    {
        constexpr int fewNumbers = 4;
        const std::vector<SavedLayer>& layers = m_model.savedLayers;
        const auto refused = std::ranges::find(layers, layer, &SavedLayer::name);
        if (refused == layers.end() || std::ranges::count(layers, "Input", &SavedLayer::op) < 2)
            return std::nullopt;
        for (const int operand : refused->inputs) {
            const std::vector<bool> before = layersBefore(m_model, {operand});
            std::vector<const SavedLayer*> inputs;
            for (const SavedTensor& tensor : m_tensors)
                if (before[tensor.layer] && layers[tensor.layer].op == "Input" &&
                    !(tensor.node && m_builder.isConstant(*tensor.node)))
                    inputs.push_back(&layers[tensor.layer]);
            if (inputs.size() == 1 && inputs[0]->shape && elementCount(*inputs[0]->shape) <= fewNumbers)
                return inputs[0]->name;
        }
        return std::nullopt;
    }

    /// None if too little of the model would be left.
    std::vector<std::string> lastGoodTensors() const
    {
        const std::vector<SavedLayer>& layers = m_model.savedLayers;
        std::vector<bool> isLost(layers.size());
        std::vector<bool> feedsLoss(layers.size());
        for (std::size_t layer = 0; layer < layers.size(); ++layer) {
            isLost[layer] = !layers[layer].supported ||
                            std::ranges::any_of(layers[layer].inputs, [&](int input) { return isLost[input]; });
            for (const int input : layers[layer].inputs)
                feedsLoss[input] = feedsLoss[input] || isLost[layer];
        }
        std::vector<std::string> names;
        std::vector<int> kept;
        for (const SavedTensor& tensor : m_tensors)
            if (!isLost[tensor.layer] && (feedsLoss[tensor.layer] || !tensor.output.empty()) && tensor.node &&
                !m_builder[*tensor.node].is<op::Constant, op::Input>()) {
                names.push_back(tensor.name);
                kept.push_back(tensor.layer);
            }
        const auto left = std::ranges::count(layersBefore(m_model, kept), true);
        const auto lost = std::ranges::count(isLost, true);
        return lost > 0 && left >= lost && m_model.freeInputs.empty() ? names : std::vector<std::string>();
    }

    Model& m_model;
    const Builder& m_builder;
    const std::vector<SavedTensor>& m_tensors;
};

} // namespace

ImportedModel finishImport(Model model, Builder& builder, const std::vector<SavedTensor>& tensors,
                           const ImportOptions& options, const std::function<void(Problems&)>& addOutputs)
{
    Cutter cutter(model, builder, tensors);
    const std::vector<Port> cut = options.outputs.empty() ? std::vector<Port>() : cutter.cut(options);
    if (hasErrors(model.problems))
        cutter.suggestRemedies();
    else if (cut.empty())
        addOutputs(model.problems);
    if (hasErrors(model.problems))
        return {std::move(model), {}};
    for (const Port& port : cut)
        builder.output(port.name, port.node);
    return {std::move(model), std::move(builder).finish()};
}

} // namespace binpoint
