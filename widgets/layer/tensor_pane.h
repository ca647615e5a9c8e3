#pragma once

#include "model/analysis/stored_tensors.h"
#include "widgets/parts/controls.h"
#include "widgets/state/workspace.h"

class QCheckBox;
class QStackedLayout;

namespace binpoint::ui {

class ChannelPlot;
class HistogramPlot;
class LinkTable;
class ValueTable;

/// The selected layer's activations or weights as a histogram, by channel or as a table; and its links.
class TensorPane : public QWidget {
    Q_OBJECT
public:
    explicit TensorPane(Workspace& workspace);

    void refresh(Workspace::Changes changes);
    /// Shows the activations in another format for the moment, or with none, what it showed before.
    void preview(std::optional<QFormat> format, const QString& note);

private:
    enum Page { Histogram, Channels, Values, Links };

    void gatherStored();
    void showPage();
    void showOutput(NodeId id, Page page);
    void showStored(Page page);
    QString whyEmpty() const;

    Workspace& m_workspace;
    Segments* m_tensor;
    Segments* m_page;
    QComboBox* m_storedChoice;
    QCheckBox* m_logarithmic;
    Segments* m_numberKind;
    QWidget* m_tools;
    QStackedLayout* m_pages;
    HistogramPlot* m_histogram;
    ChannelPlot* m_channels;
    ValueTable* m_values;
    LinkTable* m_links;
    QLabel* m_nothing;
    Tensor m_wantedTensor = Tensor::Output;
    Page m_wantedPage = Histogram;
    std::shared_ptr<const Program> m_program; ///< that the stored tensors are from
    std::shared_ptr<const std::vector<StoredTensor>> m_stored;
    bool m_previewing = false;
};

} // namespace binpoint::ui
