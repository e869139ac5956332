#include "io/paths.hpp"

#include <algorithm>
#include <filesystem>

#include "io/strings.hpp"

namespace txs::io {
namespace {

namespace fs = std::filesystem;

fs::path withoutLinks(const fs::path& location) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(absolutePath(location / "."), error);
    return error ? location : real;
}

bool leavesFolder(const fs::path& relative) {
    return relative.empty() || *relative.begin() == "..";
}

} // namespace

std::string folderOf(std::string_view file) {
    const std::size_t slash = file.rfind('/');
    return std::string(slash == std::string_view::npos ? "."
                                                       : file.substr(0, slash == 0 ? 1 : slash));
}

std::string_view nameOf(std::string_view file) {
    return file.substr(file.rfind('/') + 1);
}

std::string_view stemOf(std::string_view file) {
    const std::string_view name = nameOf(file);
    const std::size_t dot = name.rfind('.');
    return dot == 0 ? name : name.substr(0, dot);
}

std::string extensionOf(std::string_view file) {
    return lowerCase(nameOf(file).substr(stemOf(file).size()));
}

std::string withForwardSlashes(std::string file) {
    std::replace(file.begin(), file.end(), '\\', '/');
    return file;
}

std::string absolutePath(const std::string& file) {
    std::error_code error;
    fs::path whole = fs::absolute(file, error);
    if (error) {
        return file;
    }
    // After a link, ".." leads to the parent of the link's target.
    if (std::find(whole.begin(), whole.end(), "..") != whole.end()) {
        const fs::path real = fs::weakly_canonical(whole.parent_path(), error);
        whole = error ? whole : real / whole.filename();
    }
    whole = whole.lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

std::string storedPath(const std::string& file, const std::string& folder) {
    if (file.empty()) {
        return {};
    }
    const fs::path whole = absolutePath(file);
    if (folder.empty()) {
        return whole;
    }
    const fs::path inside = whole.lexically_relative(absolutePath(folder));
    if (!leavesFolder(inside)) {
        return inside.generic_string();
    }
    const fs::path real = withoutLinks(whole.parent_path()) / whole.filename();
    return real.lexically_relative(withoutLinks(folder)).generic_string();
}

std::string resolvedPath(const std::string& stored, const std::string& folder) {
    if (stored.empty() || folder.empty()) {
        return stored;
    }
    const fs::path joined = fs::path(folder) / stored;
    const fs::path tidy = joined.lexically_normal();
    const bool same = !leavesFolder(stored) ||
                      withoutLinks(tidy.parent_path().empty() ? "." : tidy.parent_path()) ==
                          withoutLinks(joined.parent_path());
    return same ? tidy.string() : absolutePath(joined);
}

std::size_t sharedFolders(std::string_view a, std::string_view b) {
    const auto climb = [](std::string_view& file) {
        const std::size_t slash = file.rfind('/');
        file = file.substr(0, slash == std::string_view::npos ? 0 : slash);
        return nameOf(file);
    };
    std::size_t shared = 0;
    for (std::string_view name = climb(a); !name.empty() && name == climb(b); name = climb(a)) {
        ++shared;
    }
    return shared;
}

} // namespace txs::io
