#include "widgets/samples/sample_page.h"

#include "model/analysis/decisions.h"
#include "model/base/units.h"
#include "model/graph/outputs.h"
#include "widgets/look/text.h"
#include "widgets/samples/output_plot.h"
#include "widgets/samples/sample_image.h"

#include <set>

namespace binpoint::ui {
namespace {

/// How many places a row of the first output's mask has.
int maskWidth(const Graph& graph)
{
    const AxisSplit classes = classLayout(graph, graph.outputs[0]);
    const Shape shape = withoutOnes(graph[graph.outputs[0].node].shape);
    const bool endsInClasses = classes.length > 1 && classes.inner == 1 && !graph[graph.outputs[0].node].isIndex;
    return shape.size() < 2 ? 1 : shape.rbegin()[endsInClasses ? 1 : 0];
}

QImage imageOf(int width, std::size_t places, const std::function<QColor(std::size_t)>& colorAt)
{
    QImage image(width, static_cast<int>(places) / width, QImage::Format_RGB32);
    for (int place = 0; place < image.width() * image.height(); ++place)
        image.setPixel(place % width, place / width, colorAt(place).rgb());
    return image;
}

} // namespace

SamplePage::SamplePage()
    : m_inputChoice(comboBox(tr("Input"), {})),
      m_look(comboBox(tr("Draw as"), {tr("Draw as…"), tr("Picture"), tr("Traces"), tr("Spectrogram")})),
      m_outputChoice(comboBox(tr("Output"), {})), m_choosers(panel(row({m_inputChoice, m_look, m_outputChoice}))),
      m_input(new SamplePicture(tr("Input picture"))),
      m_plot(new OutputPlot), m_pictures{new SamplePicture(tr("Float output")), new SamplePicture(tr("Fixed output")),
                                         new SamplePicture(tr("Output difference")),
                                         new SamplePicture(tr("True output"))},
      m_legend(new Legend)
{
    m_look->setToolTip(tr("How to draw the input"));
    setLayout(column({{row({{m_input, 3},
                            {m_plot, 5},
                            {m_pictures[3], 3},
                            {m_pictures[0], 3},
                            {m_pictures[1], 3},
                            {m_pictures[2], 3}},
                           {}, 4),
                       1},
                      m_legend},
                     {12, 0, 8, 4}, 0));
    for (QComboBox* chooser : {m_inputChoice, m_look, m_outputChoice})
        connect(chooser, &QComboBox::activated, this, &SamplePage::showAll);
}

void SamplePage::setSample(std::shared_ptr<const Results> results, int sample)
{
    m_results = std::move(results);
    m_sample = sample;
    setChoices(*m_inputChoice, portNames(m_results->revision->graph()->inputs));
    setChoices(*m_outputChoice, portNames(m_results->revision->graph()->outputs));
    showAll();
}

void SamplePage::showAll()
{
    showInput();
    const Evidence evidence = m_results->evidence();
    const int output = m_outputChoice->currentIndex();
    const bool isMask = output == 0 && m_results->assessment().task == Task::Segmentation;
    const int pictures = isMask ? showMasks() : showPictures(evidence.graph.outputs[output]);
    for (int index = 0; index < std::ssize(m_pictures); ++index)
        m_pictures[index]->setVisible(index < pictures);
    m_legend->setVisible(isMask);
    m_plot->setVisible(pictures == 0);
    if (pictures == 0)
        showPlot();
}

void SamplePage::showInput()
{
    const Graph& graph = *m_results->revision->graph();
    const Dataset& raw = *m_results->revision->rawInputs();
    const int input = m_inputChoice->currentIndex();
    const int look = m_look->currentIndex() - 1;
    m_input->setValues(graph, graph.inputs[input], raw.sample(input, m_sample), tr("Sample %1").arg(m_sample),
                       look < 0 ? std::nullopt : std::optional(static_cast<SamplePicture::Look>(look)),
                       toQt(raw.columns));
    m_look->setVisible(m_input->isPlane());
}

int SamplePage::showMasks()
{
    const Evidence evidence = m_results->evidence();
    const auto masks = std::make_shared<const Masks>(masksOf(evidence, m_sample));
    const auto samples = m_results->revision->inputs;
    const Colors colors = Colors::current();
    const int width = maskWidth(evidence.graph);
    const int classes = namedClassCount(evidence.graph);
    std::set<int> present;
    const auto show = [&](SamplePicture& picture, std::vector<int> Masks::*which, const QString& caption) {
        const std::vector<int>& mask = *masks.*which;
        const auto colorAt = [&](std::size_t place) {
            if (mask[place] < 0 || mask[place] >= classes)
                return colors.surface;
            present.insert(mask[place]);
            return classColor(mask[place]);
        };
        picture.setImage(imageOf(width, mask.size(), colorAt), caption,
                         [masks, samples, which](int place) { return className(*samples, (*masks.*which)[place]); });
    };
    show(*m_pictures[0], &Masks::inFloat, tr("Float"));
    show(*m_pictures[1], &Masks::inFixed, tr("Fixed"));
    show(*m_pictures[3], &Masks::truth, tr("True"));
    const auto differenceAt = [&](std::size_t place) {
        const int found = masks->inFloat[place];
        return found != masks->inFixed[place] ? colors.bad : mixed(colors.grid, classColor(found), 0.15);
    };
    m_pictures[2]->setImage(imageOf(width, masks->inFloat.size(), differenceAt),
                            tr("%1 differ").arg(toQt(shareText(masks->differingShare()))), [masks, samples](int place) {
                                return tr("float %1, fixed point %2")
                                    .arg(className(*samples, masks->inFloat[place]),
                                         className(*samples, masks->inFixed[place]));
                            });
    LegendEntries entries;
    for (const int index : present)
        entries.emplace_back(className(*samples, index), classColor(index));
    entries.emplace_back(tr("Differs from float"), colors.bad);
    m_legend->setEntries(std::move(entries));
    return samples->targets.empty() ? 3 : 4;
}

int SamplePage::showPictures(const Port& port)
{
    constexpr int shortestSide = 8;
    const Evidence evidence = m_results->evidence();
    const SampleResult result(evidence, m_sample, m_outputChoice->currentIndex());
    const Shape shape = asPlanes(evidence.graph, port, result.inFloat).shape;
    if (m_results->assessment().task == Task::Detection || std::min(shape[0], shape[1]) < shortestSide || shape[2] > 4)
        return 0;
    std::vector<float> errors(result.inFloat.size());
    std::ranges::transform(result.inFixed, result.inFloat, errors.begin(),
                           [](float a, float b) { return std::abs(a - b); });
    m_pictures[0]->setValues(evidence.graph, port, result.inFloat, tr("Float"),
                             m_input->isPlane() ? std::optional(m_input->look()) : std::nullopt);
    m_pictures[1]->setValues(evidence.graph, port, result.inFixed, tr("Fixed"), m_pictures[0]->look());
    m_pictures[2]->setValues(evidence.graph, port, errors, tr("Error to %1").arg(std::ranges::max(errors), 0, 'g', 2),
                             m_pictures[0]->look());
    return 3;
}

void SamplePage::showPlot()
{
    const Evidence evidence = m_results->evidence();
    const Task task = m_results->assessment().task;
    const bool isFirst = m_outputChoice->currentIndex() == 0;
    const SampleResult result(evidence, m_sample, m_outputChoice->currentIndex());
    const bool hasTruth = isFirst && evidence.hasValueTargets() && task != Task::Classification;
    const bool isNamed = isFirst && evidence.samples.classNames.size() == result.inFloat.size();
    m_plot->setValues(result.inFloat, result.inFixed, hasTruth ? result.targets : Reals(),
                      isNamed ? toQt(evidence.samples.classNames) : QStringList());
}

} // namespace binpoint::ui
