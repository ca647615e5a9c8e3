#pragma once

#include "model/data/dataset.h"

#include <QWidget>

namespace binpoint::ui {

/// How often each class was taken for each other one.
class ConfusionMatrix : public QWidget {
    Q_OBJECT
public:
    static constexpr int mostClasses = 100;

    ConfusionMatrix();

    /// A class for each sample in both lists. The samples give the classes' names.
    void setClasses(const std::vector<int>& expected, const std::vector<int>& found, const QString& expectedTitle,
                    std::shared_ptr<const Dataset> samples);
    QRectF cellRect(int expected, int found) const;

signals:
    void cellChosen(int expected, int found);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRectF grid() const;
    /// The found class as x, and the expected one as y.
    std::optional<QPoint> cellAt(QPointF position) const;
    void paintNames(QPainter& painter) const;

    int m_classes = 0;
    std::vector<int> m_counts;
    QString m_expectedTitle;
    std::shared_ptr<const Dataset> m_samples;
};

} // namespace binpoint::ui
