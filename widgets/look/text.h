#pragma once

#include "model/base/files.h"
#include "model/data/dataset.h"

#include <QStringList>

namespace binpoint::ui {

inline QString toQt(const std::string& text)
{
    return QString::fromStdString(text);
}

inline QString pathText(const Path& path)
{
    return QString::fromStdU16String(path.u16string());
}

inline Path toPath(const QString& text)
{
    return text.toStdU16String();
}

/// A tooltip that shows just this text, wrapped. Qt would otherwise read markup in a model's names.
QString plainToolTip(const QString& text);

/// The library's messages start in lower case, to follow "error: ". File names and layer names keep their spelling.
QString sentence(const QString& message);

/// "31.8 dB", or "exact".
QString sqnrText(double decibels);

/// A change with its sign: "+0.3", "−1.2".
QString changeText(double change, int decimals = 1);

/// The class's name where the data has one, else its number.
QString className(const Dataset& samples, int index);

QStringList toQt(const std::vector<std::string>& texts);

QStringList portNames(const std::vector<Port>& ports);

/// To be shown beside any figure that was simulated under the tflite profile.
QString tfliteCaveat();

/// What the window's terms mean, for tooltips.
namespace terms {
QString sqnr();
QString agreement();
QString maxError();
QString clipped();
QString format();
QString macs();
QString flash();
QString ram();
QString time();
QString constants();
} // namespace terms

} // namespace binpoint::ui
