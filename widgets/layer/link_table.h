#pragma once

#include "widgets/parts/table.h"
#include "widgets/state/workspace.h"

namespace binpoint::ui {

/// What the selection is tied to: the saved or deployed layers that it is, with what the passes did to them, and its
/// sources and users; for a block, its layers. A click goes there.
class LinkTable : public Table {
public:
    explicit LinkTable(Workspace& workspace);
    void refresh();

private:
    struct Link {
        QString relation;
        std::string name;
        QString text;
        std::optional<NodeId> node;
        std::optional<int> savedLayer;
    };

    void addNode(const QString& relation, NodeId id, const QString& more = {});
    void addSavedLayer(const QString& relation, int index, bool withPasses);
    void listDeployed(NodeId id);
    void listSaved(int index);
    void listBlock(const SelectedBlock& block);

    Workspace& m_workspace;
    std::vector<Link> m_links;
};

} // namespace binpoint::ui
