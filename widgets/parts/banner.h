#pragma once

#include "widgets/parts/controls.h"

namespace binpoint::ui {

/// A message that waits to be read without getting in the way.
class Banner : public QFrame {
    Q_OBJECT
public:
    enum class Kind { Notice, Success, Warning, Error };

    struct Offer {
        QString text;
        std::function<void()> action;
    };

    explicit Banner(const QString& name);

    /// Replaces the message on show. Taking an offer hides the banner.
    void announce(Kind kind, const QString& text, const std::vector<Offer>& offers = {});
    /// Empty while hidden.
    QString text() const { return isHidden() ? QString() : m_text->text(); }

private:
    QLabel* m_icon;
    QLabel* m_text;
    QBoxLayout* m_offers;
};

/// Lays banners over the foot of a window, so that nothing moves when one comes or goes.
class BannerStack : public QWidget {
public:
    /// So much stays free on the right.
    BannerStack(QWidget& window, std::initializer_list<LayoutItem> banners, int rightMargin);

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void place();

    int m_rightMargin;
};

} // namespace binpoint::ui
