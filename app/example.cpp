#include "app/example.h"

#include "widgets/look/text.h"

#include <QDir>
#include <QResource>

namespace binpoint::ui {

Example unpackExample(const Path& folder)
{
    std::vector<OutputFile> missing; // those already there may be open in another window
    for (const QFileInfo& file : QDir(":/example").entryInfoList(QDir::Files))
        if (!QFile::exists(pathText(folder / toPath(file.fileName()))))
            missing.push_back({toPath(file.fileName()), QResource(file.filePath()).uncompressedData().toStdString()});
    writeFiles(folder, missing);
    return {folder / "lenet.onnx", {.calibration = {{folder / "calib.npz"}}, .test = {{folder / "test.npz"}}}};
}

} // namespace binpoint::ui
