#pragma once

#include <QList>
#include <QRectF>
#include <QStringList>

#include <optional>
#include <vector>

/// Charts as plain data, which the window and the report both draw.
namespace binpoint {

struct Axis {
    double from = 0;
    double to = 1;
    QString title; ///< with the unit
    bool whole = false;
    bool logarithmic = false; ///< the vertical axis only
    QStringList names;        ///< the horizontal axis only: shown in place of 0, 1, 2 and so on

    /// Covers the values with a margin, and is never empty.
    static Axis around(double low, double high, const QString& title);
    /// For so many bars or steps.
    static Axis counting(qsizetype count, const QString& title, QStringList names = {});
    /// How far along it the value lies: 0 at `from`, 1 at `to`.
    double shareOf(double value) const { return (value - from) / (to - from); }
    double valueAt(double share) const { return from + share * (to - from); }
    /// 1, 2 or 5 times a power of ten, such that at most `count` of them fill the axis.
    double tickInterval(double count) const;
    std::vector<double> ticks(double count) const;
};

/// What a series shows, which gives it its colour. Where a chart has two kinds of case, the second takes the Other
/// inks.
enum class Ink { Float, Fixed, Truth, OtherFloat, OtherFixed, Bad, Guide };

struct Series {
    enum class Style { Line, Area, Points };

    QString name; ///< for the legend; may be empty
    Ink ink = Ink::Fixed;
    Style style = Style::Line;
    QList<QPointF> points;
    std::vector<int> samples; ///< by point, where a point stands for a sample
    QString tag;              ///< written at its highest point

    /// Float lies under fixed point, and shows on both sides of it. A dense line is thin, which draws far quicker.
    double lineWidth() const
    {
        constexpr int mostWidePoints = 1000;
        if (ink == Ink::Guide || (style == Style::Line && points.size() > mostWidePoints))
            return 1;
        return ink == Ink::Float || ink == Ink::OtherFloat ? 3 : 1.3;
    }
};

struct Chart {
    QString name;
    QString explanation;
    Axis x;
    Axis y;
    std::vector<Series> series;

    /// Draws a line at that place, and says whether it is in sight.
    bool markUpright(double place);
};

/// The least rectangle that holds every point of the series.
QRectF extentOf(const std::vector<Series>& series);

/// The outline of a bar for each value, which covers `from` to `to` about its place.
QList<QPointF> barOutline(const std::vector<double>& values, double from, double to);

/// A long list is thinned to the extremes of each stretch, which is all that a screen could show of it.
QList<QPointF> thinnedLine(const std::vector<double>& values);

} // namespace binpoint
