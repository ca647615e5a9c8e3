#include "app/dropped_files.h"

#include "model/data/class_names.h"
#include "model/data/sounds.h"
#include "model/front_end/front_end.h"
#include "model/project/sources.h"
#include "widgets/look/text.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <set>

namespace binpoint::ui {
namespace {

bool nameMatches(const Path& path, const char* pattern)
{
    return pathText(path.filename()).contains(QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption));
}

bool soundsLikeTest(const Path& path)
{
    return nameMatches(path, "(^|[^a-z])(test|val|valid|validation|eval)([^a-z]|$)");
}

bool soundsLikeLabels(const Path& path)
{
    return nameMatches(path, "label|^y[^a-z]|[^a-z]y\\.") && !nameMatches(path, "\\.npz$|label+ed");
}

/// "labels.txt" is a common name both for the classes' names and for each sample's class.
bool holdsClassNames(const Path& path, const Revision& revision)
{
    if (nameMatches(path, R"((classes|names)[^.]*\.txt$|\.names$)"))
        return true;
    if (!revision.graph() || !nameMatches(path, R"(label.*\.txt$)"))
        return false;
    try {
        const std::vector<std::string> names = readClassNames(path, *revision.graph());
        const bool couldLabelEach = revision.inputs && revision.inputs->count == std::ssize(names);
        return !couldLabelEach && std::set(names.begin(), names.end()).size() == names.size();
    } catch (const Error&) {
        return false;
    }
}

bool describesFrontEnd(const Path& path)
{
    return nameMatches(path, R"(\.json$)");
}

/// Fine enough to draw scores along a recording. A model with state has a hop of its own.
std::optional<int> playingHop(const Graph& graph)
{
    constexpr int hopsInWindow = 20;
    const Graph& front = graph.inputs[0].frontEnd ? *graph.inputs[0].frontEnd : graph;
    return graph.isStateful() ? std::nullopt
                              : std::optional(std::max(1, front[front.inputs[0].node].size() / hopsInWindow));
}

} // namespace

bool isDataPath(const Path& path)
{
    if (QFileInfo(pathText(path)).isDir())
        return !QFileInfo::exists(pathText(path / "saved_model.pb"));
    return nameMatches(path, R"(\.(npy|npz|csv|tsv|txt|names|bin|pb|png|jpe?g|wave?|flac|json)$)") &&
           path.filename() != "saved_model.pb";
}

DataChoice withDroppedData(const Revision& revision, std::vector<Path> paths)
{
    DataChoice data = DataChoice::of(revision.project);
    if (const auto found =
            std::ranges::find_if(paths, [&](const Path& path) { return holdsClassNames(path, revision); });
        found != paths.end()) {
        data.classNames = *found;
        paths.erase(found);
    }
    if (const auto found = std::ranges::find_if(paths, describesFrontEnd); found != paths.end()) {
        data.frontEnd = readFrontEnd(*found);
        paths.erase(found);
    }
    Path labels;
    if (const auto found = std::ranges::find_if(paths, soundsLikeLabels);
        found != paths.end() && (paths.size() > 1 || revision.isMeasured())) {
        labels = *found;
        paths.erase(found);
    }

    const std::size_t inputs = revision.graph() ? revision.graph()->inputs.size() : 1;
    const bool twoSets = paths.size() == 2 && (inputs != 2 || soundsLikeTest(paths[0]) != soundsLikeTest(paths[1]));
    const std::string rawType = data.calibration.rawType;
    if (twoSets) {
        const bool testFirst = soundsLikeTest(paths[0]) && !soundsLikeTest(paths[1]);
        data.calibration = {{paths[testFirst ? 1 : 0]}, {}, rawType};
        data.test = {{paths[testFirst ? 0 : 1]}, {}, rawType};
    } else if (!paths.empty() && revision.calibrationSamples && !nameMatches(paths[0], "calib|train")) {
        data.test = {paths, {}, rawType};
        if (paths.size() == 1 && isSound(paths[0]) && revision.graph())
            data.test.reading.hop = playingHop(*revision.graph());
    } else if (!paths.empty()) {
        if (data.test.paths.empty() && !data.calibration.paths.empty() && soundsLikeTest(data.calibration.paths[0]))
            data.test = data.calibration;
        data.calibration = {paths, {}, rawType};
    }
    if (!labels.empty())
        (data.test.paths.empty() ? data.calibration : data.test).labels = labels;
    return data;
}

bool raisesQuestions(const Revision& revision, const std::vector<Path>& paths)
{
    return revision.graph() && !revision.calibrationSamples &&
           (std::ranges::any_of(paths, holdsRecordings) || std::ranges::any_of(paths, describesFrontEnd));
}

} // namespace binpoint::ui
