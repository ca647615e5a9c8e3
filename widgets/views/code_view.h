#pragma once

#include "widgets/parts/view.h"

class QComboBox;

namespace binpoint::ui {

class CodeListing;
struct SourceText;

/// The export as it will be written.
class CodeView : public View {
    Q_OBJECT
public:
    explicit CodeView(Workspace& workspace);

protected:
    void refresh(Workspace::Changes changes) override;

private:
    struct File {
        QString name;
        std::int64_t bytes = 0;
        std::shared_ptr<const SourceText> text;
        std::map<NodeId, int> lineOf; ///< where each layer's code begins
    };

    static File listed(const OutputFile& file, const Graph& graph);
    void generate();
    void showFile();
    void followSelection();

    QComboBox* m_chooser;
    QLabel* m_size;
    CodeListing* m_listing;
    Job m_job;
    std::vector<File> m_files;
    std::shared_ptr<const Revision> m_generated;
};

} // namespace binpoint::ui
