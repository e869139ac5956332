#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "io/image/image_file.hpp"

namespace txs::engine {

/// One frame of an input as it was read, and what is known of it. It owns nothing.
struct InputFrame {
    const std::string& path;
    const io::ImageInfo& info;
    std::size_t index;
    ImageView pixels;
    const MissingSamples& missing;
};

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
