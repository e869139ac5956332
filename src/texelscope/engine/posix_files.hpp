#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace txs::engine {

/// The device and the node, which are the same for every name of one file, links included.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

enum class FileKind : std::uint8_t { Missing, File, Folder, Other };

struct FileStatus {
    FileKind kind = FileKind::Missing;
    FileIdentity identity{};
    std::uint64_t bytes = 0;
    std::int64_t modifiedNanoseconds = 0;
};

/// Follows links. A dangling or looping one is Missing.
FileStatus fileStatus(const std::string& path);

/// Absolute and free of links, or nothing if the path does not exist.
std::optional<std::string> realPath(const std::string& path);

/// Calls `visit` for each entry that is not hidden, in no order. Throws FileError.
void readFolder(const std::string& path,
                const std::function<void(std::string_view name, FileKind kind)>& visit);

/// Makes the folder that will hold this file, and any above it. Throws FileError.
void makeFoldersFor(const std::string& file);

std::string readStandardInput();

/// How many bytes the process may map: the machine's memory, or a lower limit.
std::uint64_t usableMemory();

} // namespace txs::engine
