#pragma once

#include "widgets/parts/controls.h"
#include "widgets/parts/view.h"

namespace binpoint::ui {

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
        QLabel* value;
        QLabel* change;

        void show(const QString& text, Tone tone) const;
        void showChange(const QString& text, bool better) const;
    };

    Tile addTile(const QString& title, const QString& toolTip);
    void showQuality(const Figures& now, const Figures* before);
    void showMemory(const Figures& now, const Figures* before);
    void showNotes();

    QBoxLayout* m_tiles;
    Tile m_accuracy;
    Tile m_agreement;
    Tile m_sqnr;
    Tile m_flash;
    Tile m_ram;
    Tile m_macs;
    QLabel* m_basis;
    QLabel* m_note;
};

} // namespace binpoint::ui
