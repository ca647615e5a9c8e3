#pragma once

#include <exception>
#include <functional>
#include <string>

namespace binpoint {

/// Thrown out of a long function whose caller asked it to stop.
struct Cancelled : std::exception {
    const char* what() const noexcept override { return "cancelled"; }
};

/// How a long function tells its caller how far it is, and learns that it should stop.
class Progress {
public:
    /// Receives the stage and the share done (0 to 1), from any thread. Returns false to cancel.
    using Listener = std::function<bool(const std::string& stage, double done)>;

    Progress() = default;
    explicit Progress(Listener listener) : m_listener(std::move(listener)) {}

    /// Throws Cancelled if the listener says so.
    void report(double done) const
    {
        if (m_listener && !m_listener(m_stage, m_from + done * (m_to - m_from)))
            throw Cancelled();
    }

    /// The progress of a stage that fills the given share of this one.
    Progress part(double from, double to, const std::string& stage = {}) const
    {
        Progress inner = *this;
        inner.m_from = m_from + from * (m_to - m_from);
        inner.m_to = m_from + to * (m_to - m_from);
        if (!stage.empty())
            inner.m_stage = stage;
        return inner;
    }

private:
    Listener m_listener;
    std::string m_stage;
    double m_from = 0;
    double m_to = 1;
};

} // namespace binpoint
