#include "app/settings_controls.h"

#include "widgets/dialogs/export_dialog.h"
#include "widgets/look/text.h"

#include <QActionGroup>
#include <QMenu>
#include <QToolBar>

namespace binpoint::ui {
namespace {

/// Of activations and of weights, as the chooser lists them behind auto.
constexpr std::array<std::pair<int, int>, 6> widthChoices{{{8, 8}, {16, 16}, {16, 8}, {8, 16}, {8, 4}, {16, 4}}};

} // namespace

SettingsControls::SettingsControls(Workspace& workspace, Document& document, QObject* parent)
    : QObject(parent), m_workspace(workspace), m_document(document)
{
}

SettingsControls::Choice SettingsControls::setting(const QString& title, const QStringList& options,
                                                   std::function<int(const Settings&)> current,
                                                   std::function<void(Settings&, int)> change, const QString& toolTip)
{
    return {title, options,
            [current = std::move(current)](const Project& project) { return current(project.choices.settings); },
            [this, change = std::move(change)](int index) {
                m_document.changeSettings([=](Settings& settings) { change(settings, index); });
            },
            toolTip};
}

void SettingsControls::addPlanChoosers(QToolBar& bar)
{
    addChooser(
        bar,
        setting(
            tr("Method"), spellings(methodNames),
            [](const Settings& settings) { return static_cast<int>(settings.method); },
            [](Settings& settings, int index) { settings.method = static_cast<Method>(index); },
            tr("How formats are picked.\nauto: whatever measures best, with refined weights\nminmax: nothing clips\n"
               "kld: the least Kullback-Leibler divergence\nmse: the least squared error\nkeep: a quantized file's own "
               "scales")));
    addChooser(bar,
               setting(
                   tr("Bits"), {"auto", "8", "16", "16 / 8", "8 / 16", "8 / 4", "16 / 4"},
                   [](const Settings& settings) {
                       if (!settings.activationBitsGiven && settings.activationBits == 8 && settings.weightBits == 8)
                           return 0;
                       return 1 + static_cast<int>(std::ranges::find(widthChoices, std::pair(settings.activationBits,
                                                                                             settings.weightBits)) -
                                                   widthChoices.begin());
                   },
                   [](Settings& settings, int index) {
                       std::tie(settings.activationBits, settings.weightBits) = widthChoices.at(std::max(index - 1, 0));
                       settings.activationBitsGiven = settings.weightBitsGiven = index != 0;
                   },
                   tr("The width of activations / weights.\nauto: 8, and more where the method auto finds a need")));
    addChooser(bar, setting(
                        tr("Profile"), spellings(profileNames),
                        [](const Settings& settings) { return static_cast<int>(settings.profile); },
                        [](Settings& settings, int index) { settings.profile = static_cast<Profile>(index); },
                        tr("The rules that the plan keeps to: those of Binpoint's own C, of NNoM or of TFLite.")));
}

void SettingsControls::addTargetChooser(QToolBar& bar)
{
    constexpr int targets = targetTable.size();
    QStringList titles = targetTitles();
    for (const Board& board : boardTable())
        titles << toQt(board.name);
    const auto current = [](const Project& project) {
        const ExportOptions options = ExportSettings::of(project).options;
        const auto listed =
            std::ranges::find_if(boardTable(), [&](const Board& board) { return board == options.board; });
        return listed == boardTable().end() ? static_cast<int>(options.target)
                                            : targets + static_cast<int>(listed - boardTable().begin());
    };
    const auto choose = [this](int index) {
        m_document.whenFree([this, index] {
            ExportSettings settings = ExportSettings::of(m_document.revision().project);
            settings.setBoard(index < targets ? std::nullopt : std::optional(boardTable()[index - targets]));
            if (index < targets)
                settings.setTarget(static_cast<Target>(index));
            m_workspace.editExportSettings(settings);
        });
    };
    addChooser(bar, {tr("Target"), titles, current, choose,
                     tr("The processor that the C code is tuned for. Every target computes the same integers.\n"
                        "A board also sets the budgets, and may give an estimate of time.")});
}

void SettingsControls::addPlanMenus(QMenu& menu)
{
    addMenu(menu, {tr("Tas&k"), QStringList(tr("Inferred")) + spellings(taskNames),
                   [](const Project& project) { return project.task ? static_cast<int>(*project.task) + 1 : 0; },
                   [this](int index) {
                       m_document.whenFree([this, index] {
                           Project project = m_document.revision().project;
                           project.task = index == 0 ? std::nullopt : std::optional(static_cast<Task>(index - 1));
                           if (project.task != m_document.revision().project.task)
                               m_workspace.editProject(tr("task change"), project);
                       });
                   }});
    addMenu(menu, setting(
                      tr("&Input and output bits"), {tr("Automatic"), "8", "16"},
                      [](const Settings& settings) { return settings.ioBits.value_or(0) / 8; },
                      [](Settings& settings, int index) {
                          settings.ioBits = index == 0 ? std::nullopt : std::optional(8 * index);
                      }));
    addMenu(menu, setting(
                      tr("&Weight shifts"), {tr("One for each channel"), tr("One for each tensor")},
                      [](const Settings& settings) { return settings.perTensor ? 1 : 0; },
                      [](Settings& settings, int index) { settings.perTensor = index == 1; }));
}

void SettingsControls::addChooser(QToolBar& bar, const Choice& choice)
{
    QComboBox* chooser = comboBox(choice.title, choice.options);
    chooser->setMaxVisibleItems(chooser->count());
    QWidget* field = panel(row({label(choice.title, Tone::Muted), chooser}, {4, 0, 4, 0}));
    field->setToolTip(plainToolTip(choice.toolTip));
    field->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    bar.addWidget(field);

    const auto show = [this, chooser, current = choice.current] {
        chooser->setEnabled(m_document.revision().graph() != nullptr);
        if (!m_document.isBusy()) // meanwhile it shows what the user asked for
            chooser->setCurrentIndex(current(m_document.revision().project));
    };
    connect(chooser, &QComboBox::activated, this, choice.choose);
    connect(&m_workspace, &Workspace::changed, chooser, show);
    connect(&m_document, &Document::settled, chooser, show);
    show();
}

void SettingsControls::addMenu(QMenu& menu, const Choice& choice)
{
    QMenu* options = menu.addMenu(choice.title);
    auto* group = new QActionGroup(options);
    for (int index = 0; index < choice.options.size(); ++index)
        group
            ->addAction(
                options->addAction(choice.options[index], this, [choose = choice.choose, index] { choose(index); }))
            ->setCheckable(true);
    connect(options, &QMenu::aboutToShow, this, [this, group, current = choice.current] {
        group->setEnabled(m_document.revision().graph() != nullptr);
        group->actions()[current(m_document.revision().project)]->setChecked(true);
    });
}

} // namespace binpoint::ui
