#include "widgets/dialogs/input_shape_dialog.h"

#include "model/base/limits.h"
#include "widgets/look/text.h"

#include <QFormLayout>
#include <QSpinBox>

namespace binpoint::ui {

InputShapeDialog::InputShapeDialog(Workspace& workspace, QWidget* parent)
    : Dialog(workspace, tr("Input shapes"),
             tr("Firmware needs every size fixed. Give those of one sample, where the model leaves them open."), parent)
{
    InputShapes shapes = workspace.revision()->project.importOptions.inputShapes;
    InputShapes open;
    for (const FreeInput& input : workspace.revision()->model->freeInputs)
        shapes[input.name] = open[input.name] = input.shape;
    if (const auto graph = workspace.revision()->graph(); graph && shapes.empty()) // a saved batch may give way
        for (const Port& port : graph->inputs)
            shapes[port.name] = (*graph)[port.node].shape;

    QPushButton* go = primaryButton(tr("Apply"));
    const auto checkAllGiven = [this, go] {
        go->setEnabled(std::ranges::all_of(
            m_sizes, [](const auto& input) { return std::ranges::count(input.second, 0, &QSpinBox::value) == 0; }));
    };
    QFormLayout* fields = form();
    for (const auto& [name, shape] : shapes) {
        QBoxLayout* sizes = row({});
        for (const int size : shape) {
            auto* box = named(new QSpinBox, tr("%1, axis %2").arg(toQt(name), QString::number(m_sizes[name].size())));
            box->setButtonSymbols(QAbstractSpinBox::NoButtons);
            box->setRange(0, limits::tensorElements);
            box->setSpecialValueText("?");
            box->setValue(size);
            box->setEnabled(size < 0 || !open.contains(name));
            connect(box, &QSpinBox::valueChanged, this, checkAllGiven);
            if (sizes->count() > 0)
                sizes->addWidget(label("×", Tone::Muted));
            sizes->addWidget(m_sizes[name].emplace_back(box));
        }
        sizes->addStretch();
        fields->addRow(label(name.empty() ? tr("Input") : toQt(name).right(40)), sizes);
    }
    setContent(fields, nullptr, tr("Cancel"), go);
    setMinimumWidth(460);
    checkAllGiven();

    connect(go, &QPushButton::clicked, this, [this] {
        InputShapes given;
        for (const auto& [name, boxes] : m_sizes)
            for (const QSpinBox* box : boxes)
                given[name].push_back(box->value());
        emit chosen(given);
        accept();
    });
}

} // namespace binpoint::ui
