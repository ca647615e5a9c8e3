#include "model/data/subsets.h"
#include "model/project/project_json.h"
#include "model/quant/lower.h"
#include "model/side_file/side_file.h"
#include "tests/fuzz/fuzz.h"

#include <QByteArray>

/// Takes a project, or a side file's unpacked content, since hardly any change to packed bytes gets past their
/// checksum.
void binpoint::fuzz::read(std::string_view bytes)
{
    if (bytes.starts_with('{')) {
        parseProjectJson(bytes, "no such folder");
        return;
    }
    const QByteArray packed = qCompress(QByteArray(bytes.data(), std::ssize(bytes)), 0);
    // Version 1 starts with the flag that says that it has a graph.
    const int version = bytes.starts_with('\1') ? 1 : 2;
    const Calibration calibration =
        parseSideFile(fmt::format("Binpoint calibration {}\n", version) + packed.toStdString());
    if (effort(*calibration.graph) > 1e6)
        return;
    const Plan plan = makePlan(calibration, {});
    if (!hasErrors(plan.problems))
        runIfSmall(lower(calibration, plan, {}));
}
