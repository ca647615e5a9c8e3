#pragma once

#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"

namespace binpoint::ui {

class Canvas;
class Legend;

/// The network, as deployed or as saved.
class GraphView : public View {
    Q_OBJECT
public:
    explicit GraphView(Workspace& workspace);

    void focusSearch();
    /// Asks where, and writes the graph as SVG or PNG.
    void savePicture();

protected:
    void refresh(Workspace::Changes changes) override;

private:
    /// The model is null for the graph as deployed.
    using Source = std::pair<std::shared_ptr<const Graph>, std::shared_ptr<const Model>>;

    bool showsSaved() const;
    void layOut();
    void dress();
    void showSelection(bool reveal);
    void choose(int box);
    void search(bool advance);

    QLineEdit* m_search;
    QComboBox* m_overlay;
    Segments* m_form;
    Canvas* m_canvas;
    Legend* m_legend;
    Job m_layout;
    Source m_source; ///< what the canvas shows, or is about to
    bool m_formWasForced = false;
};

} // namespace binpoint::ui
