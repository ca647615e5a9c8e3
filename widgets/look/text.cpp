#include "widgets/look/text.h"

#include "model/analysis/comparison.h"
#include "model/base/units.h"

#include <QRegularExpression>

namespace binpoint::ui {

QString plainToolTip(const QString& text)
{
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString sentence(const QString& message)
{
    static const QRegularExpression startsWithWord("^[a-z]+ ");
    return message.contains(startsWithWord) ? message.front().toUpper() + message.mid(1) : message;
}

QString sqnrText(double decibels)
{
    return decibels >= perfectSqnrDb ? "exact" : toQt(decibelText(decibels));
}

QString changeText(double change, int decimals)
{
    return (change < 0 ? "−" : "+") + QString::number(std::abs(change), 'f', decimals);
}

QString className(const Dataset& samples, int index)
{
    const bool named = index >= 0 && index < std::ssize(samples.classNames);
    return named ? toQt(samples.classNames[index]) : QString::number(index);
}

QStringList toQt(const std::vector<std::string>& texts)
{
    QStringList list;
    for (const std::string& text : texts)
        list << toQt(text);
    return list;
}

QStringList portNames(const std::vector<Port>& ports)
{
    QStringList names;
    for (const Port& port : ports)
        names << toQt(port.name);
    return names;
}

QString tfliteCaveat()
{
    return "TFLite rounds differently, so its results will differ a little from these.";
}

QString terms::sqnr()
{
    return "Signal to quantization noise ratio: the power of the float values over that of their error. Higher is "
           "better, and 6 dB is worth one bit.";
}

QString terms::agreement()
{
    return "The share of decisions, such as a sample's or a pixel's class, that fixed point takes as float does.";
}

QString terms::maxError()
{
    return "The largest difference between fixed point and float in any output, in the output's own unit.";
}

QString terms::clipped()
{
    return "The share of the float values that lie outside the format's range.";
}

QString terms::format()
{
    return "Qm.n is signed, with m integer bits and n fraction bits; UQm.n is unsigned, and Q15 is Q0.15. Type a "
           "format to pin it, or "
           "“auto” to leave it to the method.";
}

QString terms::flash()
{
    return "The C export's constants, and an estimate of its code. That tends to be high, until Tune with a flash "
           "budget "
           "has corrected it by the compiler's figure. Verify measures it.";
}

QString terms::ram()
{
    return "The arena, which holds all of the C export's working memory.";
}

QString terms::time()
{
    return "An estimate for one run on the board, from a model of its core and flash. Verify gives a closer one.";
}

QString terms::constants()
{
    return "The bytes of its weights, biases and tables.";
}

QString terms::macs()
{
    return "Multiply-accumulate operations in one run.";
}

} // namespace binpoint::ui
