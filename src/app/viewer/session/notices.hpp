#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace txs::viewer {

enum class Severity : std::uint8_t { Done, Warning, Failure };

struct Notice {
    Severity severity = Severity::Done;
    std::string text{};
    double until = 0;
};

/// Short messages that fade by themselves. Any thread may post one.
class Notices {
public:
    /// A warning or a failure goes to standard error too.
    void post(Severity severity, std::string text);
    /// Runs a user's action, whose failure becomes a notice.
    void attempt(const std::function<void()>& action);
    void clear();

    /// Drops those whose time is up. True if the list has changed since the last call.
    bool update();
    [[nodiscard]] std::vector<Notice> current() const;
    [[nodiscard]] bool anyFailed() const;

private:
    mutable std::mutex mutex_;
    std::vector<Notice> notices_;
    bool changed_ = false;
    bool anyFailed_ = false;
};

} // namespace txs::viewer
