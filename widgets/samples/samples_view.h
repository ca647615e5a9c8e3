#pragma once

#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"
#include "widgets/state/results.h"

class QStackedLayout;

namespace binpoint::ui {

class ConfusionMatrix;
class SamplePage;
class Table;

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
    void showSample();
    void listCell(int expected, int found);

    QComboBox* m_filter;
    QLabel* m_count;
    Table* m_list;
    Segments* m_page;
    QStackedLayout* m_pages;
    SamplePage* m_sample;
    ConfusionMatrix* m_confusion;
    std::shared_ptr<const Results> m_results;
    std::vector<int> m_samples; ///< those listed, the worst first
    std::pair<int, int> m_cell;
};

} // namespace binpoint::ui
