#pragma once

#include <algorithm>
#include <string_view>

#include "io/strings.hpp"

namespace txs::io {

/// Whether `path` ends, in any letter case, in one of the space-separated `extensions`.
inline bool hasExtensionAmong(std::string_view path, std::string_view extensions) {
    for (std::size_t start = 0, end = 0; start < extensions.size(); start = end + 1) {
        end = std::min(extensions.find(' ', start), extensions.size());
        const std::string_view one = extensions.substr(start, end - start);
        if (path.size() >= one.size() && sameWord(one, path.substr(path.size() - one.size()))) {
            return true;
        }
    }
    return false;
}

} // namespace txs::io
