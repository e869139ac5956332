#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/geometry.hpp"
#include "support/files.hpp"

namespace txs::test {

/// Polls for up to a minute, which only a failure should ever use up.
bool eventually(const std::function<bool()>& holds);

/// A bash script in the background. One that starts with `exec` is the program itself.
class Process {
public:
    explicit Process(const std::string& script);
    /// Asks it to end, and waits.
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    void signal(int number);
    /// Nothing while it runs. 128 plus the signal's number if one ended it.
    std::optional<int> status();
    /// -1 if it does not end.
    int wait();

private:
    pid_t id_ = 0;
    std::optional<int> status_;
};

/// An Xvfb of its own, with no window manager.
class Screen {
public:
    explicit Screen(Size size);

    /// For DISPLAY.
    const std::string& name() const { return name_; }
    /// 0xRRGGBB, as the screen shows it now.
    std::uint32_t pixel(int x, int y) const;

private:
    TempFolder folder_;
    Process server_;
    std::string name_;
};

} // namespace txs::test
