#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>

namespace binpoint::ui {

/// The window's one palette. No two colours that mean different things differ by red against green alone.
struct Colors {
    QColor window;  ///< bars and the graph's canvas
    QColor surface; ///< views and fields
    QColor hover;
    QColor border;
    QColor grid;
    QColor text;
    QColor muted;
    QColor faint;  ///< disabled or stale
    QColor accent; ///< selection, and everything in fixed point
    QColor selection;
    QColor real; ///< everything in float
    QColor good;
    QColor warning; ///< underflow too
    QColor bad;     ///< clipping too

    /// Those of the theme in use.
    static Colors current();
};

enum class Theme { Light, Dark };

/// The theme that suits the application's palette: before applyTheme, the desktop's.
Theme currentTheme();
void applyTheme(Theme theme);

/// One of resources/icons, drawn in the theme's colour at whatever size and scale it is asked for.
QIcon icon(const QString& name, QColor Colors::*color = &Colors::text);

QColor mixed(const QColor& base, const QColor& other, double share);
QColor translucent(QColor color, double opacity);

/// The application's font, resized by a factor.
QFont scaledFont(double factor, QFont::Weight weight = QFont::Normal);
QFont codeFont();

} // namespace binpoint::ui
