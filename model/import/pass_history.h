#pragma once

#include "model/import/model.h"

namespace binpoint {

/// Watches the passes, and notes in each saved layer what they do to it.
class PassHistory {
public:
    explicit PassHistory(std::vector<SavedLayer>& layers);

    /// As a PassObserver.
    void observe(std::string_view stage, const Graph& graph);

private:
    /// What a saved layer is in the graph.
    struct Fate {
        std::vector<std::string> operations;
        std::string host; ///< the layer that shares a node with it, if one does

        std::string text() const;
        bool operator==(const Fate&) const = default;
    };

    std::vector<Fate> fatesIn(const Graph& graph) const;

    std::vector<SavedLayer>& m_layers;
    std::map<std::string, int> m_indexOf;
    std::vector<Fate> m_fates; ///< none before the first stage
};

} // namespace binpoint
