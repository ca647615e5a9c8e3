#include "widgets/dialogs/data_preview.h"

#include "model/data/class_names.h"
#include "model/front_end/features.h"
#include "model/sim/run.h"
#include "widgets/look/text.h"

namespace binpoint::ui {
namespace {

QStringList linesAbout(const Dataset& samples, const QString& title)
{
    const auto [low, high] = std::ranges::minmax(samples.inputs.front());
    QStringList lines{QObject::tr("%1: %2 samples%3, seen by the model as %4 to %5.")
                          .arg(title)
                          .arg(samples.count)
                          .arg(samples.labels.empty() ? "" : QObject::tr(" with labels"))
                          .arg(low, 0, 'g', 4)
                          .arg(high, 0, 'g', 4)};
    for (const Problem& notice : samples.notices)
        lines << sentence(toQt(describe(notice)));
    return lines;
}

std::vector<DataPreview::Picture> picturesOf(const Dataset& samples, const std::shared_ptr<const Graph>& graph,
                                             int count)
{
    const std::shared_ptr<const Graph> front = untilFeatures(*graph);
    std::vector<DataPreview::Picture> pictures;
    for (int shown = 0; shown < samples.count && std::ssize(pictures) < count; ++shown) {
        // Recordings come sorted by class, so the first few are much alike.
        const int index = front ? shown * samples.count * 2 / count : shown;
        Dataset one{.count = 1};
        for (int input = 0; input < std::ssize(samples.inputs); ++input)
            one.inputs.emplace_back(samples.sample(input, index).begin(), samples.sample(input, index).end());
        pictures.push_back({graph, graph->inputs[0], one.inputs[0],
                            samples.labels.empty()
                                ? QObject::tr("Sample %1").arg(index)
                                : QObject::tr("Class %1").arg(className(samples, samples.labels[index]))});
        if (front)
            pictures.push_back(
                {front, front->outputs[0], run({front}, one)[0].values, QObject::tr("Its features"), true});
    }
    return pictures;
}

} // namespace

DataPreview previewOf(const DataChoice& choice, const Revision& revision, int pictures)
{
    std::shared_ptr<const Graph> graph = revision.graph();
    if (ImportOptions options = revision.project.importOptions; options.frontEnd != choice.frontEnd) {
        options.frontEnd = choice.frontEnd;
        graph = importRunnableModel(revision.project.modelPath, options).graph;
    }
    const std::vector<std::string> names =
        choice.classNames.empty() ? std::vector<std::string>() : readClassNames(choice.classNames, *graph);
    DataPreview preview;
    QStringList lines;
    for (const bool isTest : {false, true}) {
        DataSource source = isTest ? choice.test : choice.calibration;
        source.usual = choice.calibration.reading;
        if (source.paths.empty())
            continue;
        const Dataset samples = preprocessed(loadModelData(source, *graph, names), choice.preprocessing, *graph);
        lines << linesAbout(samples, isTest ? QObject::tr("Test") : QObject::tr("Calibration"));
        if (preview.pictures.empty())
            preview = {picturesOf(samples, graph, pictures), toQt(samples.columns)};
    }
    preview.summary = lines.join('\n');
    return preview;
}

} // namespace binpoint::ui
