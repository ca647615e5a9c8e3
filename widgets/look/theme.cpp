#include "widgets/look/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace binpoint::ui {
namespace {

Colors colorsOf(Theme theme)
{
    if (theme == Theme::Dark)
        return {.window = 0x171a20,
                .surface = 0x1f232b,
                .hover = 0x2b313b,
                .border = 0x39414d,
                .grid = 0x2b313b,
                .text = 0xe4e8ee,
                .muted = 0x9ba6b6,
                .faint = 0x626c7b,
                .accent = 0x62a3f5,
                .selection = 0x263b58,
                .real = 0x768294,
                .good = 0x3ec9a7,
                .warning = 0xf0b940,
                .bad = 0xf5765c};
    return {.window = 0xf3f5f8,
            .surface = 0xffffff,
            .hover = 0xe7ebf0,
            .border = 0xd3d9e1,
            .grid = 0xebeef2,
            .text = 0x1c2330,
            .muted = 0x5c6879,
            .faint = 0xa3adba,
            .accent = 0x2569c3,
            .selection = 0xdde9f9,
            .real = 0xa3adba,
            .good = 0x00805e,
            .warning = 0xc78500,
            .bad = 0xcc3a21};
}

QByteArray resource(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QPalette paletteOf(const Colors& colors)
{
    QPalette palette(colors.surface, colors.window);
    palette.setColor(QPalette::Base, colors.surface);
    palette.setColor(QPalette::AlternateBase, colors.window);
    palette.setColor(QPalette::Highlight, colors.selection);
    palette.setColor(QPalette::Link, colors.accent);
    palette.setColor(QPalette::PlaceholderText, colors.faint);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.faint);
    }
    return palette;
}

QString styleSheetOf(const Colors& colors)
{
    QString sheet = resource(":/window.qss");
    const std::pair<const char*, QColor> names[] = {
        {"@window", colors.window}, {"@surface", colors.surface},     {"@hover", colors.hover},
        {"@border", colors.border}, {"@text", colors.text},           {"@muted", colors.muted},
        {"@faint", colors.faint},   {"@selection", colors.selection}, {"@accent", colors.accent},
        {"@good", colors.good},     {"@warning", colors.warning},     {"@bad", colors.bad}};
    for (const auto& [name, color] : names)
        sheet.replace(name, color.name());
    return sheet;
}

class ThemedIcon : public QIconEngine {
public:
    ThemedIcon(QString name, QColor Colors::*color) : m_name(std::move(name)), m_color(color) {}

    QIconEngine* clone() const override { return new ThemedIcon(m_name, m_color); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        const auto role = mode == QIcon::Disabled ? &Colors::faint : state == QIcon::On ? &Colors::accent : m_color;
        const QString color = (Colors::current().*role).name();
        const QString key = m_name + color + QString("%1x%2").arg(size.width()).arg(size.height());
        QPixmap pixmap;
        if (!QPixmapCache::find(key, &pixmap)) {
            pixmap = QPixmap(size);
            pixmap.fill(Qt::transparent);
            QPainter painter(&pixmap);
            QSvgRenderer(resource(":/icons/" + m_name + ".svg").replace("currentColor", color.toLatin1()))
                .render(&painter, QRect((size.width() - size.height()) / 2, 0, size.height(), size.height()));
            painter.end();
            QPixmapCache::insert(key, pixmap);
        }
        return pixmap;
    }

private:
    QString m_name;
    QColor Colors::*m_color;
};

} // namespace

Colors Colors::current()
{
    return colorsOf(currentTheme());
}

Theme currentTheme()
{
    return QApplication::palette().color(QPalette::Window).lightness() < 128 ? Theme::Dark : Theme::Light;
}

void applyTheme(Theme theme)
{
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle("Fusion");
        QFont font = QApplication::font();
        font.setFamilies({"Inter", font.family()});
        QApplication::setFont(font);
    }
    QApplication::setPalette(paletteOf(colorsOf(theme)));
    qApp->setStyleSheet(styleSheetOf(colorsOf(theme)));
}

QIcon icon(const QString& name, QColor Colors::*color)
{
    return QIcon(new ThemedIcon(name, color));
}

QColor mixed(const QColor& base, const QColor& other, double share)
{
    const auto mix = [share](int from, int to) { return qRound(from + (to - from) * share); };
    return {mix(base.red(), other.red()), mix(base.green(), other.green()), mix(base.blue(), other.blue())};
}

QColor translucent(QColor color, double opacity)
{
    color.setAlphaF(static_cast<float>(opacity));
    return color;
}

QFont scaledFont(double factor, QFont::Weight weight)
{
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * factor);
    font.setWeight(weight);
    return font;
}

QFont codeFont()
{
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setFamilies({"DejaVu Sans Mono", font.family()});
    font.setPointSizeF(QApplication::font().pointSizeF());
    return font;
}

} // namespace binpoint::ui
