#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace txs::engine {

/// Which files are inputs. A glob is a shell's, in any letter case. It matches a file's name or,
/// if it has slashes, the end of its path. One that excludes also matches a folder on the way.
struct Selection {
    std::vector<std::string> include{};
    std::vector<std::string> exclude{};

    /// Whether a glob of `include` matches. If there are any, no other file is an input.
    [[nodiscard]] bool includes(const std::string& path) const;
    /// The first `given` characters are the folder that the user gave, which a bare name spares.
    [[nodiscard]] bool excludes(const std::string& path, std::size_t given) const;
};

/// Whether a folder's file of that name is an input only through `include`, and so gets a notice.
bool isVideoOrArchive(std::string_view path);

} // namespace txs::engine
