#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace txs::io {

/// "." for a bare name.
std::string folderOf(std::string_view path);
std::string_view nameOf(std::string_view path);
std::string_view stemOf(std::string_view path);
/// In lower case, with its dot.
std::string extensionOf(std::string_view path);
/// Annotation tools on Windows store backslashes.
std::string withForwardSlashes(std::string path);

/// With no `.` or `..`, and no slash at the end. Links are kept, unless a `..` is among them.
std::string absolutePath(const std::string& path);
/// How a file in `folder` names `path`. Absolute if `folder` is empty.
std::string storedPath(const std::string& path, const std::string& folder);
/// The reverse: the path that a file in `folder` means by `stored`.
std::string resolvedPath(const std::string& stored, const std::string& folder);

/// How many folders the two files have in common, counting upwards from their own.
std::size_t sharedFolders(std::string_view a, std::string_view b);

} // namespace txs::io
