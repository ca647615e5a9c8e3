#pragma once

#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"

namespace binpoint::ui {

class FixButton;

/// The figures that matter most, with their change since the last edit or the baseline.
class SummaryStrip : public View {
    Q_OBJECT
public:
    explicit SummaryStrip(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    struct Tile {
        QWidget* widget;
        QLabel* title;
        QLabel* value;
        QLabel* change;

        void rename(const QString& text, const QString& toolTip) const;
        void show(const QString& text, Tone tone) const;
        void showChange(const QString& text, bool better) const;
    };

    Tile addTile(const QString& title, const QString& toolTip);
    void showVerdict();
    void showQuality(const Figures& now, const Figures* before);
    void showMemory(const Figures& now, const Figures* before);
    void showCost(const Figures& now, const Figures* before);
    void showNotes();

    QBoxLayout* m_tiles;
    Tile m_verdict;
    FixButton* m_fix;
    Tile m_measure;
    Tile m_agreement; ///< or for a task without decisions, the largest error
    Tile m_sqnr;
    Tile m_flash;
    Tile m_ram;
    Tile m_cost; ///< the time where there is an estimate, and else the MACs
    QLabel* m_basis;
    QLabel* m_note;
};

} // namespace binpoint::ui
