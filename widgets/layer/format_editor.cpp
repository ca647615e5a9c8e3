#include "widgets/layer/format_editor.h"

#include "model/quant/profiles/profile.h"
#include "widgets/look/text.h"

#include <QLineEdit>

namespace binpoint::ui {
namespace {

int fewestBits(Tensor tensor)
{
    return tensor == Tensor::Weights ? 4 : 8;
}

QStringList nearbyFormats(QFormat format, bool mayBeUnsigned)
{
    QStringList texts{"auto"};
    if (!format.isPlain())
        texts << toQt(format.label());
    format = plainFormat(format);
    for (int places = 3; places >= -3; --places)
        texts << toQt(withPointMoved(format, places).text());
    if (mayBeUnsigned && format.bits < 32) // the same range with the other signedness
        texts << toQt(
            withPointMoved({format.bits, format.fraction, !format.isSigned}, format.isSigned ? -1 : 1).text());
    return texts;
}

} // namespace

FormatEditor::FormatEditor(Workspace& workspace, Tensor tensor)
    : m_workspace(workspace), m_tensor(tensor), m_text(comboBox(tr("Format"), {})),
      m_bits(new Segments(tensor == Tensor::Output ? QStringList{"8", "16", "32"} : QStringList{"4", "8", "16"})),
      m_pin(iconButton("pin", tr("Pinned")))
{
    const QString title = tensor == Tensor::Output ? tr("Output") : tr("Weights");
    setAccessibleName(tr("%1 format").arg(title));
    m_text->setEditable(true);
    m_text->setInsertPolicy(QComboBox::NoInsert);
    m_text->setCompleter(nullptr);
    m_text->setMaxVisibleItems(12);
    leaveUndoToTheDocument(*m_text, *m_text->lineEdit());
    m_text->setToolTip(plainToolTip(terms::format()));
    m_bits->setToolTip(tr("Bits"));
    m_pin->setCheckable(true);
    m_pin->setToolTip(plainToolTip(tr("A pinned format stays as it is, whatever the method or Tune would choose.")));
    QToolButton* left = iconButton("left", tr("Move the point left: half the range, finer steps"));
    QToolButton* right = iconButton("right", tr("Move the point right: twice the range, coarser steps"));
    setLayout(row({label(title, Tone::Muted), Space{4}, m_text, left, right, m_bits, m_pin}, {}, 2));

    connect(left, &QToolButton::clicked, this, [this] { change(pointMove(-1)); });
    connect(right, &QToolButton::clicked, this, [this] { change(pointMove(1)); });
    connect(m_bits, &Segments::chosen, this, [this](int index) {
        change([bits = fewestBits(m_tensor) << index](QFormat format) { return withBits(format, bits); });
    });
    connect(m_pin, &QToolButton::clicked, this,
            [this](bool pin) { change([pin](QFormat format) { return pin ? std::optional(format) : std::nullopt; }); });
    connect(m_text, &QComboBox::textActivated, this, &FormatEditor::commit);
    connect(m_text->lineEdit(), &QLineEdit::editingFinished, this, [this] { commit(m_text->currentText()); });
}

void FormatEditor::refresh()
{
    const Revision& revision = *m_workspace.revision();
    const bool weights = m_tensor == Tensor::Weights;
    std::vector<NodeId> nodes = m_workspace.selectedNodes();
    std::erase_if(nodes,
                  [&](NodeId id) { return !revision.format(id) || (weights && !(*revision.graph())[id].weights()); });
    if (!nodes.empty()) {
        const std::vector<NodePlan>& plans = revision.project.plan.nodes;
        const auto formatOf = [&](NodeId id) { return weights ? widestFormat(plans[id].weights) : plans[id].format; };
        const auto textOf = [&](NodeId id) { return weights ? describe(plans[id].weights) : plans[id].format.label(); };
        const auto all = [&](auto holds) { return std::ranges::all_of(nodes, holds); };
        const QFormat format = formatOf(nodes.back());
        const std::unique_ptr<ProfileRules> rules = rulesOf(revision.project.choices.settings.profile);
        const QSignalBlocker quiet(m_text);
        m_text->clear();
        m_text->addItems(nearbyFormats(format, !weights && rules->allowsUnsigned()));
        m_text->setCurrentIndex(m_text->findText(toQt(format.label())));
        m_text->setEditText(all([&](NodeId id) { return textOf(id) == textOf(nodes.back()); })
                                ? toQt(textOf(nodes.back()))
                                : tr("mixed"));
        const bool hasScales = revision.project.choices.settings.method == Method::Keep;
        const char* widest = weights     ? (hasScales ? "0.00032 to 0.0012*int8" : "Q-10.17 to Q-1.8")
                             : hasScales ? "0.00391*(int8+128)"
                                         : "UQ-10.26";
        m_text->setFixedWidth(fontMetrics().horizontalAdvance(widest) + 40);
        m_bits->setCurrent(all([&](NodeId id) { return formatOf(id).bits == format.bits; })
                               ? format.bits / fewestBits(m_tensor) / 2
                               : -1);
        m_bits->setEnabled(rules->allowsWide());
        m_pin->setChecked(all([&](NodeId id) { return weights ? plans[id].weightsPinned : plans[id].pinned; }));
    }
    m_shownText = m_text->currentText();
    setVisible(!nodes.empty());
}

void FormatEditor::change(const FormatChange& change)
{
    m_workspace.editFormats(m_workspace.selectedNodes(), m_tensor, change);
    refresh(); // the edit may have been refused, or have changed nothing
}

void FormatEditor::commit(const QString& text)
{
    if (text == m_shownText)
        return;
    m_workspace.editFormats(m_workspace.selectedNodes(), m_tensor, text);
    refresh();
}

} // namespace binpoint::ui
