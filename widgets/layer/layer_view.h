#pragma once

#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"

class QCheckBox;
class QStackedLayout;

namespace binpoint::ui {

class ChannelPlot;
class FormatEditor;
class HistogramPlot;
class Table;

/// The selected layer: what it is, how its values are spread, and its formats.
class LayerView : public View {
    Q_OBJECT
public:
    explicit LayerView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    Tensor shownTensor() const;
    void showTitle();
    void showFigures();
    void showAttributes();
    void showCandidates();
    void showPlot();
    void showOutputPlot(NodeId id);
    void showWeightPlot(NodeId id);
    void pin(Tensor tensor, QFormat format);

    QLabel* m_name;
    QLabel* m_summary;
    QLabel* m_figures;
    QToolButton* m_save;
    FormatEditor* m_outputEditor;
    FormatEditor* m_weightEditor;
    Segments* m_tensor;
    Segments* m_plotKind;
    QCheckBox* m_logarithmic;
    QStackedLayout* m_plots;
    HistogramPlot* m_histogram;
    ChannelPlot* m_channels;
    QLabel* m_noPlot;
    Table* m_candidates;
    Table* m_attributes;
    Tensor m_wantedTensor = Tensor::Output;
};

} // namespace binpoint::ui
