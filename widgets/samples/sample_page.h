#pragma once

#include "widgets/parts/controls.h"
#include "widgets/state/results.h"

namespace binpoint::ui {

class Legend;
class OutputPlot;
class SamplePicture;

/// One sample's input beside its output: as masks, as pictures or as a plot.
class SamplePage : public QWidget {
    Q_OBJECT
public:
    SamplePage();

    void setSample(std::shared_ptr<const Results> results, int sample);
    /// Of the input, its look and the output. The owner finds a place for them.
    QWidget& choosers() const { return *m_choosers; }

private:
    void showAll();
    void showInput();
    /// Each gives how many of the pictures it has filled.
    int showMasks();
    int showPictures(const Port& port);
    void showPlot();

    QComboBox* m_inputChoice;
    QComboBox* m_look;
    QComboBox* m_outputChoice;
    QWidget* m_choosers;
    SamplePicture* m_input;
    OutputPlot* m_plot;
    std::array<SamplePicture*, 4> m_pictures;
    Legend* m_legend;
    std::shared_ptr<const Results> m_results;
    int m_sample = 0;
};

} // namespace binpoint::ui
