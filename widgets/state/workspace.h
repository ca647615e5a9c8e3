#pragma once

#include "widgets/state/jobs.h"
#include "widgets/state/revision.h"

namespace binpoint::ui {

/// Which of a layer's two formats is meant.
enum class Tensor { Output, Weights };

/// Gives a format's successor, or nothing to leave the choice to the method.
using FormatChange = std::function<std::optional<QFormat>(QFormat)>;

/// Moves the binary point right by so many places.
FormatChange pointMove(int places);

/// A plan that was kept to compare later ones with.
struct Baseline {
    std::shared_ptr<const Revision> revision;
    std::shared_ptr<const Figures> figures;
};

/// A block of the graph, whose layers are edited together.
struct SelectedBlock {
    std::string name;
    std::string kind;
    std::vector<NodeId> nodes; ///< never empty

    bool operator==(const SelectedBlock&) const = default;
};

/// What all views share: the revision on show, its figures and the selection. Views ask for edits here, and the
/// document answers with a new revision.
class Workspace : public QObject {
    Q_OBJECT
public:
    enum Change { NewRevision = 1, NewFigures = 2, NewSelection = 4, NewSample = 8, NewLook = 16, Everything = 31 };
    Q_DECLARE_FLAGS(Changes, Change)

    explicit Workspace(Jobs& jobs) : m_jobs(jobs) {}

    Jobs& jobs() const { return m_jobs; }

    /// Never null, and immutable, so that jobs and tables can hold on to them.
    const std::shared_ptr<const Revision>& revision() const { return m_revision; }
    /// They always belong to the revision's graph, but while they are stale, to an earlier plan for it.
    const std::shared_ptr<const Figures>& figures() const { return m_figures; }
    bool figuresAreStale() const { return m_stale; }
    bool figuresAreFinal() const { return !m_stale && !m_figures->partial; }
    /// The final figures from before the last edit.
    const std::shared_ptr<const Figures>& previousFigures() const { return m_previous; }
    const std::optional<Baseline>& baseline() const { return m_baseline; }

    /// Empty until the project is first saved.
    const Path& projectFile() const { return m_projectFile; }
    void setProjectFile(Path file) { m_projectFile = std::move(file); }
    /// Makes the guard for every file that the window writes. It may be called on any thread, as it lists folders.
    std::function<OutputGuard()> guardMaker() const;

    void setRevision(std::shared_ptr<const Revision> revision);
    void setFigures(Figures figures);
    void setBaseline(std::optional<Baseline> baseline);
    /// Shows another document: nothing carries over.
    void reset(std::shared_ptr<const Revision> revision);
    void announceNewLook() { emit changed(NewLook); }

    std::optional<NodeId> selectedNode() const { return m_node; }
    /// Set only where a layer of the file was picked, rather than the node that it became.
    std::optional<int> selectedSavedLayer() const { return m_savedLayer; }
    /// Its last node is then the selected one.
    const std::optional<SelectedBlock>& selectedBlock() const { return m_block; }
    /// The block's, or the one.
    std::vector<NodeId> selectedNodes() const;
    int selectedSample() const { return m_sample; }
    void selectNode(NodeId id) { select(id, std::nullopt); }
    void selectSavedLayer(int index);
    void selectBlock(const SelectedBlock& block) { select(block.nodes.back(), std::nullopt, block); }
    std::optional<int> findSavedLayer(const std::string& name) const;
    /// By a node's or a saved layer's name. An unknown name changes nothing.
    void selectLayer(const std::string& name);
    void selectSample(int index);

    /// Each of these is one step of the undo history.
    void editChoices(const QString& title, const Choices& choices) { emit choicesEdited(title, choices); }
    /// For weights, the change is made to each channel's own format.
    void editFormats(const std::vector<NodeId>& nodes, Tensor tensor, const FormatChange& change);
    /// For weights, all channels get the format.
    void editFormats(const std::vector<NodeId>& nodes, Tensor tensor, std::optional<QFormat> format);
    /// The text is a format, or "auto". Anything else is reported.
    void editFormats(const std::vector<NodeId>& nodes, Tensor tensor, const QString& text);
    void editExportSettings(const ExportSettings& settings);
    /// The model is read again.
    void editImportOptions(const std::function<void(ImportOptions&)>& change) { emit importOptionsEdited(change); }
    /// Makes the finding's fix, or where that lies in the data, asks for other data.
    void mend(const Finding& finding);
    /// For what needs no new plan.
    void editProject(const QString& title, const Project& project) { emit projectEdited(title, project); }

    /// Runs the action, and reports a refusal instead of throwing it.
    bool attempt(const std::function<void()>& action);
    /// Writes a file in the background, and reports that or the failure. `make` must own all that it reads.
    void saveFile(const Path& path, std::function<std::string(const Progress&)> make);

signals:
    void changed(binpoint::ui::Workspace::Changes changes);
    void choicesEdited(const QString& title, const binpoint::Choices& choices);
    void projectEdited(const QString& title, const binpoint::Project& project);
    void importOptionsEdited(const std::function<void(binpoint::ImportOptions&)>& change);
    void failed(const QString& message);
    void wrote(const binpoint::Path& path);
    void dataWanted();
    void planWanted(const binpoint::NamedPlan& plan);

private:
    using Pin = std::function<Choices(Choices, const Graph&, NodeId, const NodePlan&)>;

    void select(std::optional<NodeId> node, std::optional<int> savedLayer, std::optional<SelectedBlock> block = {});
    void pinEach(const std::vector<NodeId>& nodes, Tensor tensor, const Pin& pin);

    Jobs& m_jobs;
    std::shared_ptr<const Revision> m_revision = std::make_shared<Revision>();
    std::shared_ptr<const Figures> m_figures = std::make_shared<Figures>();
    std::shared_ptr<const Figures> m_previous = m_figures;
    Path m_projectFile;
    bool m_stale = false;
    std::optional<Baseline> m_baseline;
    std::optional<NodeId> m_node;
    std::optional<int> m_savedLayer;
    std::optional<SelectedBlock> m_block;
    int m_sample = 0;
};

Q_DECLARE_OPERATORS_FOR_FLAGS(Workspace::Changes)

} // namespace binpoint::ui
