#include "widgets/layer/tensor_menu.h"

#include "model/analysis/explain.h"
#include "model/analysis/stored_tensors.h"
#include "model/data/numpy.h"
#include "widgets/parts/file_choosers.h"

namespace binpoint::ui {

TensorMenu::TensorMenu(Workspace& workspace, QWidget* parent) : QMenu(parent), m_workspace(workspace)
{
    connect(this, &QMenu::aboutToShow, this, &TensorMenu::fill);
}

void TensorMenu::fill()
{
    clear();
    if (!m_workspace.selectedNode())
        return;
    const NodeId id = *m_workspace.selectedNode();
    const int sample = m_workspace.selectedSample();
    const auto revision = m_workspace.revision();
    const Weights* weights = (*revision->graph())[id].weights(); // lives as long as the revision
    const bool canRun = revision->inputs && revision->isCalibrated();
    const auto traced = [=](auto values) {
        return [=](const Progress& progress) {
            const Program program = fixedProgram(revision->project);
            return values(program, traceSample(program, *revision->inputs, sample, progress), id);
        };
    };

    offer(tr("Output for sample %1, float…").arg(sample), "output", canRun, traced(floatValues));
    offer(tr("Output for sample %1, fixed point…").arg(sample), "output-fixed", canRun, traced(fixedValues));
    addSeparator();
    offer(tr("Weights, float…"), "weights", weights, [revision, weights](const Progress&) { return weights->kernel; });
    offer(tr("Weights, fixed point…"), "weights-fixed", weights && revision->isCalibrated(),
          [revision, id](const Progress&) {
              return storedTensors(fixedProgram(revision->project), id).front().rounded();
          });
    offer(tr("Bias, float…"), "bias", weights, [revision, weights](const Progress&) {
        return Array{{static_cast<int>(weights->bias.size())}, weights->bias};
    });
}

void TensorMenu::offer(const QString& text, const char* fileStem, bool available, Maker make)
{
    const Path suggestion = m_workspace.revision()->project.modelPath.parent_path() / (std::string(fileStem) + ".npy");
    const auto save = [this, make = std::move(make)](const Path& path) {
        m_workspace.saveFile(path, [make](const Progress& progress) { return npyBytes(make(progress)); });
    };
    addAction(text, this, [=, this] {
        chooseSavePath(parentWidget(), tr("Save the tensor"), suggestion, tr("NumPy array (*.npy)"), save);
    })->setEnabled(available);
}

} // namespace binpoint::ui
