#include "widgets/views/start_view.h"

#include "widgets/look/text.h"
#include "widgets/parts/controls.h"

namespace binpoint::ui {
namespace {

constexpr int pageWidth = 620;
constexpr std::size_t mostRecent = 5;

QLayout* centred(QWidget* widget)
{
    return row({Stretch{}, widget, Stretch{}});
}

QLayout* step(const QString& title, const QString& text)
{
    return column({heading(title), paragraph(text, Tone::Muted), Stretch{}}, {}, 3);
}

} // namespace

StartView::StartView() : m_target(new QFrame), m_recent(new QWidget)
{
    setAccessibleName(tr("Start"));
    QLabel* logo = label();
    logo->setPixmap(QIcon(":/icons/binpoint.svg").pixmap(QSize(56, 56), devicePixelRatio()));
    QPushButton* open = primaryButton(tr("Open a model…"));
    QPushButton* example = button(tr("Open the example"));
    m_target->setObjectName("dropTarget");
    m_target->setLayout(column({centred(logo), Space{4}, centred(heading(tr("Drop a trained model here"), 1.7)),
                                centred(label(tr("ONNX, Keras, TFLite, or a Binpoint project"), Tone::Muted)),
                                Space{10}, row({Stretch{}, open, example, Stretch{}}, {}, 8)},
                               {24, 34, 24, 34}));

    m_page = column(
        {m_target,
         row({{step(tr("1  Drop the model"), tr("See its layers, its weights and what it costs.")), 1},
              {step(tr("2  Drop sample inputs"), tr("Binpoint picks the Q formats and compares with float.")), 1},
              {step(tr("3  Export"), tr("One C header that computes just what you saw here.")), 1}},
             {12, 0, 12, 0}, 24),
         m_recent},
        {}, 20);
    QWidget* page = panel(m_page);
    page->setFixedWidth(pageWidth);
    setLayout(column({{Stretch{}, 2}, centred(page), {Stretch{}, 3}}, dialogMargins));

    connect(open, &QPushButton::clicked, this, &StartView::openWanted);
    connect(example, &QPushButton::clicked, this, &StartView::exampleWanted);
}

void StartView::setRecent(const std::vector<Path>& paths)
{
    QBoxLayout* list = column({}, {}, 0);
    if (!paths.empty())
        list->addLayout(column({rule(Qt::Horizontal), Space{8}, heading(tr("Recent"))}, {12, 0, 12, 4}));
    for (std::size_t i = 0; i < std::min(paths.size(), mostRecent); ++i) {
        QPushButton* link = button(pathText(paths[i].filename()).replace("&", "&&"));
        link->setFlat(true);
        auto* folder = new ShortLabel(Tone::Muted, Qt::ElideMiddle);
        folder->setText(pathText(paths[i].parent_path()));
        list->addLayout(row({link, {folder, 1}}));
        connect(link, &QPushButton::clicked, this, [this, path = paths[i]] { emit recentChosen(path); });
    }
    m_recent->hide();
    m_recent->deleteLater();
    m_recent = panel(list);
    m_page->addWidget(m_recent);
}

void StartView::setInviting(bool inviting)
{
    setStyleProperty(m_target, "active", inviting);
}

} // namespace binpoint::ui
