#pragma once

#include "model/analysis/explain.h"
#include "widgets/parts/view.h"

class QSpinBox;

namespace binpoint::ui {

class Table;
class TensorPicture;

/// The selected layer on the selected sample: float, fixed point, their difference, and one integer explained.
class LayerValues : public View {
    Q_OBJECT
public:
    explicit LayerValues(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    struct Traced {
        std::shared_ptr<const Program> program;
        int sample = 0;
        std::shared_ptr<const SampleTrace> trace;
    };

    void trace();
    void showLayer();
    void explain();

    TensorPicture* m_float;
    TensorPicture* m_fixed;
    TensorPicture* m_difference;
    QSpinBox* m_element;
    Table* m_explanation;
    Job m_job;
    Traced m_traced;
    NodeId m_shownNode = -1;
};

} // namespace binpoint::ui
