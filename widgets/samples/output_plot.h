#pragma once

#include "widgets/parts/plot.h"

#include <span>

namespace binpoint::ui {

/// One sample's outputs, float against fixed point: as pairs of bars, or as two lines if there are many.
class OutputPlot : public Plot {
public:
    OutputPlot();
    /// The truth and the names, by element, may be empty.
    void setValues(std::span<const float> reals, std::span<const float> fixed, std::span<const float> truth,
                   const QStringList& names);

protected:
    QString toolTipAt(QPointF position) const override;

private:
    std::vector<double> m_reals;
    std::vector<double> m_fixed;
    QStringList m_names;
};

} // namespace binpoint::ui
