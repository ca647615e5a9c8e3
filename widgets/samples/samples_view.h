#pragma once

#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"

class QStackedLayout;

namespace binpoint::ui {

class ConfusionMatrix;
class OutputPlot;
class Table;
class TensorPicture;

/// Float against fixed point, one sample at a time.
class SamplesView : public View {
    Q_OBJECT
public:
    explicit SamplesView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    /// The labels if there are any, else float's classes.
    const std::vector<int>& expectedClasses() const;
    bool isListed(int sample) const;
    void showClasses();
    void showList();
    void showPorts();
    void showSample();
    void listCell(int expected, int found);

    QComboBox* m_filter;
    QLabel* m_count;
    Table* m_list;
    Segments* m_page;
    QComboBox* m_input;
    QComboBox* m_output;
    QStackedLayout* m_pages;
    TensorPicture* m_picture;
    OutputPlot* m_outputs;
    ConfusionMatrix* m_confusion;
    std::shared_ptr<const Comparison> m_comparison;
    std::shared_ptr<const Assessment> m_assessment;
    std::shared_ptr<const Revision> m_revision; ///< the one that was compared
    std::vector<int> m_samples;                 ///< those listed, the worst first
    std::pair<int, int> m_cell;
};

} // namespace binpoint::ui
