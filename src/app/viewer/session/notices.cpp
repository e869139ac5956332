#include "viewer/session/notices.hpp"

#include <cstdio>
#include <utility>

#include "core/timeline.hpp"
#include "engine/job/options.hpp"
#include "viewer/background/tasks.hpp"
#include "viewer/window.hpp"

namespace txs::viewer {

void Notices::post(Severity severity, std::string text) {
    constexpr std::size_t shown = 4;
    text = engine::inWordsOf(engine::Face::Viewer, text);
    const std::lock_guard lock(mutex_);
    const bool repeated = std::erase_if(notices_, [&](auto& old) { return old.text == text; }) > 0;
    if (severity != Severity::Done && !repeated) {
        std::fprintf(stderr, "texelscope: %s\n", text.c_str());
    }
    notices_.push_back(
        {severity, std::move(text), nowSeconds() + (severity == Severity::Done ? 3 : 12)});
    if (notices_.size() > shown) {
        notices_.erase(notices_.begin());
    }
    anyFailed_ = anyFailed_ || severity == Severity::Failure;
    changed_ = true;
    wakeWindow();
}

void Notices::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        post(Severity::Failure, messageOf(error));
    }
}

void Notices::clear() {
    const std::lock_guard lock(mutex_);
    notices_.clear();
}

bool Notices::update() {
    const std::lock_guard lock(mutex_);
    const auto ended =
        std::erase_if(notices_, [](auto& notice) { return notice.until <= nowSeconds(); });
    return std::exchange(changed_, false) || ended > 0;
}

std::vector<Notice> Notices::current() const {
    const std::lock_guard lock(mutex_);
    return notices_;
}

bool Notices::anyFailed() const {
    const std::lock_guard lock(mutex_);
    return anyFailed_;
}

} // namespace txs::viewer
