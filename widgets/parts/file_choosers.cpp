#include "widgets/parts/file_choosers.h"

#include "widgets/look/text.h"

#include <QFileDialog>

namespace binpoint::ui {
namespace {

QFileDialog* makeDialog(QWidget* parent, const QString& title, const Path& start, const QString& filters,
                        QFileDialog::FileMode mode, PathsChosen chosen)
{
    auto* dialog = new QFileDialog(parent, title, pathText(start), filters);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    QObject::connect(dialog, &QDialog::accepted, parent, [dialog, chosen = std::move(chosen)] {
        std::vector<Path> paths;
        for (const QString& file : dialog->selectedFiles())
            paths.push_back(toPath(file));
        if (!paths.empty())
            chosen(paths);
    });
    return dialog;
}

PathsChosen firstOf(PathChosen chosen)
{
    return [chosen = std::move(chosen)](const std::vector<Path>& paths) { chosen(paths.front()); };
}

} // namespace

void chooseFiles(QWidget* parent, const QString& title, const Path& folder, const QString& filters, PathsChosen chosen)
{
    makeDialog(parent, title, folder, filters, QFileDialog::ExistingFiles, std::move(chosen))->open();
}

void chooseFile(QWidget* parent, const QString& title, const Path& folder, const QString& filters, PathChosen chosen)
{
    makeDialog(parent, title, folder, filters, QFileDialog::ExistingFile, firstOf(std::move(chosen)))->open();
}

void chooseFolder(QWidget* parent, const QString& title, const Path& folder, PathChosen chosen)
{
    makeDialog(parent, title, folder, {}, QFileDialog::Directory, firstOf(std::move(chosen)))->open();
}

void chooseSavePath(QWidget* parent, const QString& title, const Path& suggestion, const QString& filters,
                    PathChosen chosen)
{
    QFileDialog* dialog =
        makeDialog(parent, title, suggestion, filters, QFileDialog::AnyFile, firstOf(std::move(chosen)));
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    const auto followFilter = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section("*.", 1, 1).section(')', 0, 0));
    };
    followFilter(filters);
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, followFilter);
    dialog->open();
}

} // namespace binpoint::ui
