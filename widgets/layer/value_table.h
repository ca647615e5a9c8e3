#pragma once

#include "model/analysis/stored_tensors.h"

#include <QTableView>

namespace binpoint::ui {

/// A stored tensor's numbers, with a row for each place along its first axis.
class ValueTable : public QTableView {
public:
    ValueTable();

    /// A tensor without integers is shown in float.
    void setTensor(std::shared_ptr<const StoredTensor> tensor, bool asIntegers);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Numbers;
    Numbers* m_numbers;
};

} // namespace binpoint::ui
