#include "widgets/parts/path_field.h"

#include "widgets/look/text.h"
#include "widgets/parts/controls.h"
#include "widgets/parts/file_choosers.h"

#include <QLineEdit>

namespace binpoint::ui {
namespace {

const char* const separator = " | ";

} // namespace

PathField::PathField(const QString& name, Accepts accepts, Path base, const QString& placeholder)
    : m_text(named(new QLineEdit, name)), m_base(std::move(base))
{
    m_text->setPlaceholderText(placeholder);
    setLayout(row({{m_text, 1}}));
    setFocusProxy(m_text);
    connect(m_text, &QLineEdit::textChanged, this, &PathField::changed);

    const auto addButton = [&](const QString& text, auto choose) {
        QPushButton* browse = named(button(text), name + ": " + text);
        layout()->addWidget(browse);
        connect(browse, &QPushButton::clicked, this,
                [=, this] { choose(paths().empty() ? m_base : path().parent_path()); });
    };
    if (accepts != Accepts::Folder)
        addButton(tr("Files…"), [=, this](const Path& start) {
            chooseFiles(this, name, start, tr("Data (*.npy *.npz *.csv *.tsv *.txt *.bin *.pb);;All files (*)"),
                        [this](const std::vector<Path>& chosen) { setPaths(chosen); });
        });
    if (accepts != Accepts::Files)
        addButton(tr("Folder…"), [=, this](const Path& start) {
            chooseFolder(this, name, start, [this](const Path& chosen) { setPaths({chosen}); });
        });
}

std::vector<Path> PathField::paths() const
{
    std::vector<Path> list;
    for (const QString& text : m_text->text().trimmed().split(separator, Qt::SkipEmptyParts))
        list.push_back(absolutePath(m_base / toPath(text)));
    return list;
}

Path PathField::path() const
{
    const std::vector<Path> list = paths();
    return list.empty() ? Path() : list.front();
}

void PathField::setPaths(const std::vector<Path>& paths)
{
    QStringList texts;
    for (const Path& path : paths)
        if (!path.empty())
            texts << pathText(path);
    m_text->setText(texts.join(separator));
}

} // namespace binpoint::ui
