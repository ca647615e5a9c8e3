#include "widgets/views/code_view.h"

#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/parts/controls.h"
#include "widgets/views/code_listing.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QRegularExpression>

namespace binpoint::ui {
namespace {

/// Exporters make names safe for comments, so only their letters and digits can be relied on.
QString words(QString text)
{
    static const QRegularExpression others("[^A-Za-z0-9_]+");
    return ' ' + text.replace(others, " ").trimmed() + ' ';
}

} // namespace

CodeView::CodeView(Workspace& workspace)
    : View(workspace, tr("Code")), m_chooser(comboBox(tr("File"), {})), m_size(label({}, Tone::Muted)),
      m_listing(new CodeListing), m_job(workspace.jobs())
{
    QLineEdit* search = searchField(tr("Find in the code"));
    QToolButton* copy = iconButton("copy", tr("Copy the whole file"));
    setContent(column(
        {{m_listing, 1}, rule(Qt::Horizontal), row({m_chooser, m_size, Stretch{}, search, copy}, {12, 4, 8, 4}, 8)}, {},
        0));
    showOutcomeOf(m_job);

    connect(m_chooser, &QComboBox::activated, this, &CodeView::showFile);
    connect(search, &QLineEdit::textChanged, this, [this](const QString& text) { m_listing->find(text, false); });
    connect(search, &QLineEdit::returnPressed, this, [this, search] { m_listing->find(search->text(), true); });
    connect(copy, &QToolButton::clicked, this,
            [this] { QApplication::clipboard()->setText(m_files[m_chooser->currentIndex()].text->lines.join('\n')); });
}

void CodeView::refresh(Workspace::Changes changes)
{
    if (changes & Workspace::NewRevision)
        m_job.drop();
    if (!requireGraph())
        return;
    if (m_generated == m_workspace.revision()) {
        showContent();
        setDimmed(false);
        if (changes & Workspace::NewSelection)
            followSelection();
        return;
    }
    if (!(changes & Workspace::NewFigures) || m_job.running())
        return;
    if (m_generated && m_generated->project.modelPath == m_workspace.revision()->project.modelPath &&
        message().isEmpty())
        setDimmed(true);
    else
        showMessage(tr("Generating the code…"));
    if (!m_workspace.figuresAreStale()) // they come first, so that an edit is answered at once
        generate();
}

CodeView::File CodeView::listed(const OutputFile& file, const Graph& graph)
{
    const bool binary = file.bytes.find('\0') != std::string::npos;
    const auto text = std::make_shared<const SourceText>(SourceText::of(binary ? "/* A binary file. */" : file.bytes));
    File listing{pathText(file.path), std::ssize(file.bytes), text};

    std::vector<std::pair<int, QString>> comments;
    for (int line = 0; line < text->lines.size(); ++line)
        if (text->lines[line].contains("/* "))
            comments.emplace_back(line, words(text->lines[line].section("/* ", 1)));
    for (const NodeId id : graph.layers()) {
        const QString name = words(toQt(graph[id].name));
        const auto found =
            std::ranges::find_if(comments, [&](const auto& comment) { return comment.second.startsWith(name); });
        if (found != comments.end())
            listing.lineOf[id] = found->first;
    }
    return listing;
}

void CodeView::generate()
{
    const auto revision = m_workspace.revision();
    m_job.start(
        tr("Generating the code"),
        [revision](const Progress&) {
            std::vector<File> files;
            for (const OutputFile& file :
                 exportFiles(exportedProgram(*revision), ExportSettings::of(revision->project).options))
                files.push_back(listed(file, *revision->graph()));
            return files;
        },
        [this, revision](std::vector<File> files) {
            m_generated = revision;
            m_files = std::move(files);
            const QString shown = m_chooser->currentText();
            m_chooser->clear();
            for (const File& file : m_files)
                m_chooser->addItem(file.name);
            m_chooser->setCurrentIndex(std::max(m_chooser->findText(shown), 0));
            showContent();
            setDimmed(false);
            showFile();
            followSelection();
        });
}

void CodeView::showFile()
{
    const File& file = m_files[m_chooser->currentIndex()];
    m_listing->setSource(file.text);
    m_size->setText(toQt(bytesText(file.bytes)) + (exportsFloat(*m_generated) ? tr(", in float") : QString()));
}

void CodeView::followSelection()
{
    const NodeId id = m_workspace.selectedNode().value_or(-1);
    for (int index = static_cast<int>(m_files.size()) - 1; index >= 0; --index) {
        const auto line = m_files[index].lineOf.find(id);
        if (line == m_files[index].lineOf.end())
            continue;
        if (index != m_chooser->currentIndex()) {
            m_chooser->setCurrentIndex(index);
            showFile();
        }
        return m_listing->showLine(line->second);
    }
}

} // namespace binpoint::ui
