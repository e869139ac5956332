#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>

namespace txs::engine {

/// Gives each notice once, under the name of the first input that it holds for. Threads share it.
class Notices {
public:
    explicit Notices(std::function<void(const std::string&)> give) : give_(std::move(give)) {}

    void once(const std::string& path, const std::string& cause) {
        const std::lock_guard lock(mutex_);
        if (give_ && given_.insert(cause).second) {
            give_(path + ": " + cause);
        }
    }

private:
    std::function<void(const std::string&)> give_;
    std::mutex mutex_;
    std::set<std::string> given_;
};

} // namespace txs::engine
