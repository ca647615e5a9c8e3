#pragma once

#include "widgets/parts/plot.h"

#include <span>

namespace binpoint::ui {

/// One sample's outputs, float against fixed point: as pairs of bars, or as two lines if there are many.
class OutputPlot : public Plot {
public:
    OutputPlot();
    void setValues(std::span<const float> reals, std::span<const float> fixed);

protected:
    QString toolTipAt(QPointF position) const override;

private:
    std::vector<float> m_reals;
    std::vector<float> m_fixed;
};

} // namespace binpoint::ui
