#pragma once

#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"

namespace binpoint::ui {

class Canvas;
class Legend;
class PortBar;
struct Outline;

/// The network, as deployed or as saved, with blocks that fold.
class GraphView : public View {
    Q_OBJECT
public:
    explicit GraphView(Workspace& workspace);

    void focusSearch();
    void setAllFolded(bool folded);
    /// Asks where, and writes the graph as SVG or PNG.
    void savePicture();

signals:
    void propertiesWanted();

protected:
    void refresh(Workspace::Changes changes) override;

private:
    /// The model is null for the graph as deployed.
    using Source = std::pair<std::shared_ptr<const Graph>, std::shared_ptr<const Model>>;

    bool showsSaved() const;
    void changeForm();
    void makeOutline();
    /// The user's folds, but for those round the hit that the search is at.
    std::vector<bool> wantedFolds() const;
    /// The block, if there is one, stays where it is on the screen.
    void layOut(std::optional<int> anchor = {});
    void dress();
    /// Of the outline's boxes.
    std::vector<int> selectedBoxes() const;
    void showSelection(bool reveal);
    void chooseLayer(int box);
    void chooseBlock(int block);
    void toggle(int block);
    void findHits();
    /// Goes on by so many hits; with 0, to the first from the selection on.
    void stepThroughHits(int step);

    QLineEdit* m_search;
    QLabel* m_hitCount;
    QWidget* m_hitTools;
    QLabel* m_overlayLabel;
    QComboBox* m_overlay;
    Segments* m_form;
    QWidget* m_foldTools;
    Canvas* m_canvas;
    Legend* m_legend;
    PortBar* m_ports;
    Job m_layout;
    Source m_source; ///< what the canvas shows, or is about to
    bool m_formWasForced = false;
    std::shared_ptr<const Outline> m_outline;
    std::vector<bool> m_folds;      ///< by block, as the user has them
    std::vector<bool> m_shownFolds; ///< as the canvas shows them, or is about to
    std::vector<int> m_hits;
    std::optional<int> m_hit; ///< the box among them that the search is at
};

} // namespace binpoint::ui
