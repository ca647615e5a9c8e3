#pragma once

#include "app/document.h"

#include <QTimer>

namespace binpoint::ui {

/// Keeps a copy of unsaved work in a locked folder of its own. A folder whose lock nobody holds was left by a crash.
class Autosave : public QObject {
    Q_OBJECT
public:
    struct Leftover {
        Path project;
        Path original; ///< where the work was last saved; may be empty
        QString title;
    };

    Autosave(Document& document, Workspace& workspace, Path root);
    ~Autosave() override;

    /// The newest one. Once the document has recovered it, it becomes this window's autosave.
    std::optional<Leftover> findLeftover() const;
    static void discard(const Leftover& leftover);

private:
    class Folder;

    void follow();
    void write();

    Document& m_document;
    Path m_root;
    std::shared_ptr<Folder> m_folder; ///< removes itself when the last job has let go of it
    QTimer m_pause;
    Job m_job;
};

} // namespace binpoint::ui
