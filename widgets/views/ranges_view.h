#pragma once

#include "widgets/parts/view.h"

class QCheckBox;

namespace binpoint::ui {

class Legend;
class RangeChart;

/// Every tensor's values under its representable band.
class RangesView : public View {
    Q_OBJECT
public:
    explicit RangesView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    void fill();
    void countWeights();

    RangeChart* m_chart;
    QCheckBox* m_withWeights;
    Legend* m_legend;
    Job m_counting;
    std::shared_ptr<const Graph> m_countedGraph;
    std::vector<std::vector<std::uint64_t>> m_weightOctaves; ///< by node of the counted graph
};

} // namespace binpoint::ui
