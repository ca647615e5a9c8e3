#include "widgets/samples/layer_values.h"

#include "widgets/parts/table.h"
#include "widgets/samples/tensor_picture.h"

#include <QSpinBox>

#include <cmath>

namespace binpoint::ui {
namespace {

int largestElement(const Array& array)
{
    return static_cast<int>(std::ranges::max_element(array.values, {}, [](float value) { return std::abs(value); }) -
                            array.values.begin());
}

float reachOf(const Array& array)
{
    return std::abs(array.values[largestElement(array)]);
}

} // namespace

LayerValues::LayerValues(Workspace& workspace)
    : View(workspace, tr("Layer values")), m_float(new TensorPicture(tr("Float values"))),
      m_fixed(new TensorPicture(tr("Fixed-point values"))), m_difference(new TensorPicture(tr("Difference"))),
      m_element(named(new QSpinBox, tr("Element"))), m_explanation(new Table(tr("Explanation"))),
      m_job(workspace.jobs())
{
    m_element->setButtonSymbols(QAbstractSpinBox::NoButtons);
    m_element->setToolTip(tr("Click a picture, or step with the arrow keys."));
    QWidget* side = panel(column(
        {row({heading(tr("One integer")), Stretch{}, label(tr("Element"), Tone::Muted), m_element}, {12, 0, 12, 0}),
         {m_explanation, 1}},
        {}, 2));
    side->setFixedWidth(sidePanelWidth());
    setContent(row({{row({m_float, m_fixed, m_difference}, {12, 4, 0, 8}, 8), 1}, side}, {}, 0));
    showOutcomeOf(m_job);

    for (TensorPicture* picture : {m_float, m_fixed, m_difference})
        connect(picture, &TensorPicture::elementChosen, m_element, &QSpinBox::setValue);
    connect(m_element, &QSpinBox::valueChanged, this, &LayerValues::explain);
}

void LayerValues::refresh(Workspace::Changes changes)
{
    const auto& program = m_workspace.figures()->program;
    if (!program || program->isFloat() || !m_workspace.revision()->inputs || !m_workspace.selectedNode()) {
        m_job.drop();
        showMessage(tr("Select a layer to see its values."));
    } else if (program != m_traced.program || m_workspace.selectedSample() != m_traced.sample ||
               changes & Workspace::NewSample) {
        setDimmed(true);
        trace();
    } else {
        showLayer();
    }
}

void LayerValues::trace()
{
    m_job.start(
        tr("Tracing the sample"),
        [program = m_workspace.figures()->program, inputs = m_workspace.revision()->inputs,
         sample = m_workspace.selectedSample()](const Progress& progress) {
            const auto trace = std::make_shared<const SampleTrace>(traceSample(*program, *inputs, sample, progress));
            return Traced{program, sample, trace};
        },
        [this](Traced traced) {
            m_traced = std::move(traced);
            m_shownNode = -1;
            refresh({});
        });
}

void LayerValues::showLayer()
{
    const NodeId id = *m_workspace.selectedNode();
    const Array reals = floatValues(*m_traced.program, *m_traced.trace, id);
    const Array fixed = fixedValues(*m_traced.program, *m_traced.trace, id);
    Array difference = fixed;
    std::ranges::transform(fixed.values, reals.values, difference.values.begin(), std::minus{});

    const float reach = std::max(reachOf(reals), reachOf(fixed));
    m_float->setTensor(reals, tr("Float"), reach);
    m_fixed->setTensor(fixed, tr("Fixed"), reach);
    m_difference->setTensor(difference, tr("Error ±%1").arg(reachOf(difference), 0, 'g', 2), reachOf(difference));
    if (std::exchange(m_shownNode, id) != id) {
        const QSignalBlocker quiet(m_element);
        m_element->setMaximum(static_cast<int>(reals.values.size()) - 1);
        m_element->setValue(largestElement(difference));
    }
    explain();
    showContent();
    setDimmed(m_workspace.figuresAreStale());
}

void LayerValues::explain()
{
    if (m_shownNode < 0)
        return;
    for (TensorPicture* picture : {m_float, m_fixed, m_difference})
        picture->setMarked(m_element->value());
    m_explanation->setAttributes(
        explainInteger(*m_traced.program, *m_traced.trace, m_shownNode, m_element->value()).lines);
}

} // namespace binpoint::ui
