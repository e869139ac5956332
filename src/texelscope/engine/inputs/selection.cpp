#include "engine/inputs/selection.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "io/archive/archive_reader.hpp"
#include "io/video/video_file.hpp"

namespace txs::engine {
namespace {

/// Tries each part of the path from `start` on as the beginning.
bool matchesFrom(const std::string& glob, const std::string& path, std::size_t start, int flags) {
    do {
        if (::fnmatch(glob.c_str(), path.c_str() + start, FNM_PATHNAME | FNM_CASEFOLD | flags) ==
            0) {
            return true;
        }
        start = path.find('/', start) + 1;
    } while (start > 0);
    return false;
}

} // namespace

bool Selection::includes(const std::string& path) const {
    return std::any_of(include.begin(), include.end(),
                       [&](const std::string& glob) { return matchesFrom(glob, path, 0, 0); });
}

bool Selection::excludes(const std::string& path, std::size_t given) const {
    return std::any_of(exclude.begin(), exclude.end(), [&](const std::string& glob) {
        const std::size_t start = glob.find('/') == std::string::npos ? given : 0;
        return matchesFrom(glob, path, start, FNM_LEADING_DIR);
    });
}

bool isVideoOrArchive(std::string_view path) {
    return io::hasVideoExtension(path) || io::hasArchiveExtension(path);
}

} // namespace txs::engine
