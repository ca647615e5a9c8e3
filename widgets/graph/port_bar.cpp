#include "widgets/graph/port_bar.h"

#include "model/data/number_text.h"
#include "widgets/look/text.h"
#include "widgets/parts/controls.h"

#include <QBoxLayout>
#include <QInputDialog>
#include <QMenu>
#include <QPushButton>
#include <fmt/ranges.h>

namespace binpoint::ui {
namespace {

/// The saved layer whose result is selected: of those that were fused into a node, the last.
const SavedLayer* selectedResult(const Workspace& workspace)
{
    const Revision& revision = *workspace.revision();
    std::optional<int> index = workspace.selectedSavedLayer();
    if (const std::optional<NodeId> id = workspace.selectedNode(); id && !index) {
        const Node& node = (*revision.graph())[*id];
        for (const std::string& source : node.sources)
            if (!index || !node.is<op::Input, op::CallState>())
                index = std::max(index, workspace.findSavedLayer(source));
    }
    return index ? &revision.model->savedLayers[*index] : nullptr;
}

QString buttonText(const std::string& name)
{
    constexpr int longest = 22;
    const QString text = toQt(name);
    return QString(text.size() > longest ? "…" + text.right(longest) : text).replace('&', "&&");
}

} // namespace

PortBar::PortBar(Workspace& workspace) : m_workspace(workspace), m_buttons(row({}, {}, 2))
{
    setLayout(row({m_buttons, Stretch{}}, {4, 2, 4, 0}));
    // It keeps its room while it is empty, so that the graph holds still.
    setFixedHeight(QPushButton("0").sizeHint().height() + 6);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void PortBar::refresh()
{
    while (QLayoutItem* item = m_buttons->takeAt(0)) {
        item->widget()->hide();
        item->widget()->deleteLater(); // its own click may have led here
        delete item;
    }
    const SavedLayer* layer = selectedResult(m_workspace);
    if (layer && layer->op == "Input")
        offerForInput(layer->name);
    else if (layer && layer->supported && layer->shape)
        offerForResult(layer->name);
    if (!m_workspace.revision()->project.importOptions.outputs.empty())
        offer(tr("Remove the cut"), tr("Gives the model its own outputs again."),
              [](ImportOptions& options) { options.outputs.clear(); });
}

void PortBar::offerForInput(const std::string& input)
{
    const Revision& revision = *m_workspace.revision();
    const ImportOptions& now = revision.project.importOptions;
    const std::shared_ptr<const Graph> graph = revision.model->graph;
    const auto feeds = [input](const auto& pair) { return pair.second == input; };
    if (now.constants.contains(input))
        return offer(tr("Make it an input again"),
                     toQt(fmt::format("It is fixed to {}.", fmt::join(now.constants.at(input), ", "))),
                     [input](ImportOptions& options) { options.constants.erase(input); });
    if (std::ranges::any_of(now.states, feeds))
        return offer(tr("Make it an input again"), tr("It is state that the model keeps."),
                     [feeds](ImportOptions& options) { std::erase_if(options.states, feeds); });
    const std::optional<NodeId> id = graph ? graph->find(input) : std::nullopt;
    if (graph && (!id || !(*graph)[*id].is<op::Input>() || graph->inputs.size() < 2))
        return;

    const QString purpose =
        tr("That output becomes this input's value in the next call. Both leave the interface, and start at 0.");
    const auto tying = [input](const std::string& output) {
        return [=](ImportOptions& options) { options.states[output] = input; };
    };
    std::vector<std::string> outputs;
    for (const Port& port : id && graph->outputs.size() > 1 ? graph->outputs : std::vector<Port>())
        if (withoutOnes((*graph)[port.node].shape) == withoutOnes((*graph)[*id].shape))
            outputs.push_back(port.name);
    if (const auto likely = std::ranges::find_if(revision.model->likelyStates, feeds);
        likely != revision.model->likelyStates.end())
        outputs = {likely->first};
    if (outputs.size() == 1) {
        offer(tr("Feed it from %1").arg(buttonText(outputs[0])), purpose, tying(outputs[0]));
    } else if (!outputs.empty()) {
        QPushButton* chooser = addButton(tr("Feed it from"), purpose);
        chooser->setMenu(new QMenu(chooser));
        for (const std::string& output : outputs)
            chooser->menu()->addAction(buttonText(output), this,
                                       [=, this] { m_workspace.editImportOptions(tying(output)); });
    }
    connect(addButton(tr("Fix its value…"),
                      tr("It leaves the interface, and all that depends on it alone is worked out at once.")),
            &QPushButton::clicked, this, [this, input] { askForConstant(input); });
}

void PortBar::offerForResult(const std::string& layer)
{
    const std::vector<std::string>& cut = m_workspace.revision()->project.importOptions.outputs;
    if (cut != std::vector{layer})
        offer(tr("Make this the output"), tr("Cuts the model behind this layer."),
              [layer](ImportOptions& options) { options.outputs = {layer}; });
    if (!cut.empty() && std::ranges::count(cut, layer) == 0)
        offer(tr("Add it"), tr("Makes this layer one more output."),
              [layer](ImportOptions& options) { options.outputs.push_back(layer); });
}

void PortBar::offer(const QString& text, const QString& toolTip, std::function<void(ImportOptions&)> change)
{
    connect(addButton(text, toolTip), &QPushButton::clicked, this,
            [this, change = std::move(change)] { m_workspace.editImportOptions(change); });
}

QPushButton* PortBar::addButton(const QString& text, const QString& toolTip)
{
    QPushButton* made = button(text);
    made->setFlat(true);
    made->setToolTip(plainToolTip(toolTip));
    m_buttons->addWidget(made);
    made->show();
    return made;
}

void PortBar::askForConstant(const std::string& input)
{
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Fix an input"));
    dialog->setLabelText(tr("One number for all of its elements, or one for each with commas between:"));
    connect(dialog, &QInputDialog::textValueSelected, this, [this, input](const QString& text) {
        if (const std::optional<std::vector<float>> values = parseNumberList(text.toStdString()))
            m_workspace.editImportOptions([=](ImportOptions& options) { options.constants[input] = *values; });
        else
            emit m_workspace.failed(tr("'%1' is not a list of numbers.").arg(text));
    });
    dialog->open();
}

} // namespace binpoint::ui
