#include "model/front_end/features.h"

#include "model/base/context.h"
#include "model/data/numpy.h"
#include "model/data/sounds.h"
#include "model/front_end/description.h"
#include "model/front_end/front_end.h"
#include "model/passes/passes.h"
#include "model/sim/run.h"

#include <cmath>
#include <fmt/ranges.h>

namespace binpoint {
namespace {

using namespace front_end;

constexpr double unrelatedDb = -100;

class FeatureChecker {
public:
    struct Trial {
        QJsonObject description;
        Shape shape;
        double sqnrDb = unrelatedDb;
        int wrongAxes = 3;
        std::vector<std::string> changes;

        auto rank() const { return std::pair(-wrongAxes, sqnrDb); }
    };

    FeatureChecker(const std::vector<float>& clip, const Array& theirs)
        : m_clip(clip), m_theirs{withoutOnes(theirs.shape), theirs.values}
    {
    }

    /// Refuses a description that gives no front end.
    Trial tried(QJsonObject description) const
    {
        if (!description.contains("samples"))
            description["samples"] = static_cast<int>(m_clip.size());
        const auto graph = frontEndGraph(jsonText(description));
        Trial trial{description, withoutOnes((*graph)[graph->outputs[0].node].shape)};
        if (trial.shape.size() != m_theirs.shape.size() &&
            m_theirs.shape != Shape{static_cast<int>(elementCount(trial.shape))})
            return trial;
        trial.wrongAxes = 0;
        for (std::size_t axis = 0; m_theirs.shape.size() > 1 && axis < trial.shape.size(); ++axis)
            trial.wrongAxes += trial.shape[axis] == m_theirs.shape[axis] ? 0 : 1;
        if (elementCount(trial.shape) != std::ssize(m_theirs.values))
            trial.wrongAxes = std::max(trial.wrongAxes, 1);
        if (trial.wrongAxes == 0)
            trial.sqnrDb = sqnrOf(graph);
        return trial;
    }

    Trial bestNeighbour(const Trial& start, const Progress& progress) const
    {
        Trial best = start;
        const Description description(start.description);
        for (double done = 0; const Argument& argument : description.arguments.read()) {
            progress.report(done++ / static_cast<double>(description.arguments.read().size()));
            for (const auto& value : valuesFor(argument, start)) {
                QJsonObject changed = description.arguments.given();
                changed[argument.name] = value;
                try {
                    if (Trial trial = tried(changed); trial.rank() > best.rank()) {
                        best = std::move(trial);
                        best.changes = start.changes;
                        best.changes.push_back(fmt::format("\"{}\": {}", argument.name.toStdString(), jsonText(value)));
                    }
                } catch (const Error&) { // the arguments do not go together
                }
            }
        }
        return best;
    }

private:
    QJsonArray valuesFor(const Argument& argument, const Trial& start) const
    {
        static const QStringList counts{"n_mels",    "n_mfcc",       "num_mel_bins",
                                        "num_mfccs", "num_ceps",     "numcep",
                                        "nfilt",     "num_channels", "dct_coefficient_count"};
        QJsonArray values = argument.alternatives;
        for (const int length : start.wrongAxes > 0 && counts.contains(argument.name) ? m_theirs.shape : Shape())
            values.append(length);
        if (argument.name == "samples")
            values.append(static_cast<int>(m_clip.size()));
        return values;
    }

    double sqnrOf(const std::shared_ptr<const Graph>& graph) const
    {
        Dataset sound{1, {m_clip}};
        sound.inputs[0].resize((*graph)[graph->inputs[0].node].size());
        const std::vector<float> ours = run({graph}, sound)[0].values;
        double signal = 0;
        double noise = 1e-30;
        for (std::size_t i = 0; i < ours.size(); ++i) {
            signal += std::pow(m_theirs.values[i], 2);
            noise += std::pow(double{ours[i]} - m_theirs.values[i], 2);
        }
        const double decibels = 10 * std::log10(signal / noise);
        return std::isnan(decibels) ? unrelatedDb : std::clamp(decibels, unrelatedDb, 200.0);
    }

    const std::vector<float>& m_clip;
    Array m_theirs;
};

} // namespace

Dataset loadModelData(const DataSource& source, const Graph& graph, const std::vector<std::string>& classNames)
{
    const std::shared_ptr<const Graph> own = graph.inputs.size() == 1 ? graph.inputs[0].frontEnd : nullptr;
    if (!own || source.paths.empty() || !holdsSound(source.paths[0]))
        return loadDataset(source, graph, classNames);
    Dataset samples = loadDataset(source, graph, classNames, own.get());
    samples.inputs[0] = std::move(run({own}, samples)[0].values);
    return samples;
}

std::shared_ptr<const Graph> frontEndGraph(const std::string& description)
{
    return std::make_shared<const Graph>(deploy(makeFrontEnd(description).graph));
}

FeatureCheck checkFeatures(const std::string& description, const Path& clipFile, const Path& theirFeatures,
                           const Progress& progress)
{
    constexpr int mostChanges = 4;
    constexpr double leastGainDb = 0.5;
    const QJsonObject given = objectIn(description);
    // That library's own rounding is not repeated to the bit.
    const double closeDb = given["like"] == "audio_microfrontend" ? 25 : 60;
    const std::vector<float> clip = concerning(pathToText(clipFile), [&] {
        return readSound(clipFile, Description(given).recipe.spectrum.sampleRate).samples;
    });
    const Array theirs = readNpy(theirFeatures);
    const FeatureChecker checker(clip, theirs);
    const FeatureChecker::Trial own = checker.tried(given);
    FeatureCheck check{own.sqnrDb >= closeDb, own.wrongAxes == 0 ? std::optional(own.sqnrDb) : std::nullopt};
    check.text = !check.sqnrDb
                     ? fmt::format("the features differ: yours are {}, and these are {}",
                                   describe(withoutOnes(theirs.shape)), describe(own.shape))
                     : fmt::format("the features {}, at {:.1f} dB", check.agrees ? "agree" : "differ", own.sqnrDb);
    FeatureChecker::Trial best = own;
    for (int round = 0; round < mostChanges && best.sqnrDb < closeDb; ++round) {
        FeatureChecker::Trial next =
            checker.bestNeighbour(best, progress.part(1.0 * round / mostChanges, (round + 1.0) / mostChanges));
        if (next.wrongAxes == best.wrongAxes && next.sqnrDb < best.sqnrDb + leastGainDb)
            break;
        best = std::move(next);
    }
    if (check.agrees)
        return check;
    if (best.sqnrDb >= closeDb)
        check.text += fmt::format("; with {} they agree, at {:.1f} dB", fmt::join(best.changes, " and "), best.sqnrDb);
    else if (best.wrongAxes == 0 && !best.changes.empty())
        check.text += fmt::format("; {} comes nearest, at {:.1f} dB, so something else differs too",
                                  fmt::join(best.changes, " and "), best.sqnrDb);
    else
        check.text += "; no usual value of an argument explains that, so check the clip, its rate and any scaling "
                      "after the function";
    if (best.sqnrDb >= closeDb)
        check.mended = jsonText(best.description);
    return check;
}

std::shared_ptr<const Graph> untilFeatures(const Graph& graph)
{
    std::optional<NodeId> last;
    for (const NodeId id : graph.layers())
        if (graph[id].frontEnd && graph[id].loop < 0 && !graph[id].is<op::CallState>())
            last = id;
    if (!last)
        return nullptr;
    Graph front = graph;
    front.outputs = {{.name = "features", .node = *last, .channelAxis = graph[*last].rank() - 1}};
    return std::make_shared<const Graph>(std::move(front));
}

} // namespace binpoint
