#pragma once

#include "model/base/files.h"

#include <QWidget>

class QLineEdit;

namespace binpoint::ui {

/// One or more paths, typed or chosen.
class PathField : public QWidget {
    Q_OBJECT
public:
    enum class Accepts { Files, Folder, FilesOrFolder };

    /// Paths that are typed count from the base folder.
    PathField(const QString& name, Accepts accepts, Path base, const QString& placeholder = {});

    std::vector<Path> paths() const;
    /// Empty if there is none.
    Path path() const;
    void setPaths(const std::vector<Path>& paths);

signals:
    void changed();

private:
    QLineEdit* m_text;
    Path m_base;
};

} // namespace binpoint::ui
