#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/file_ledger.hpp"

namespace txs::engine {

using io::FileIdentity;
using io::FileKind;
using io::fileStatus;
using io::FileStatus;

/// Absolute and free of links, or nothing if the path does not exist.
std::optional<std::string> realPath(const std::string& path);

/// Calls `visit` for each entry that is not hidden, in no order. Throws FileError.
void readFolder(const std::string& path,
                const std::function<void(std::string_view name, FileKind kind)>& visit);

/// Makes the folder that will hold this file, and any above it. Throws FileError.
void makeFoldersFor(const std::string& file);

/// Has the kernel fetch the start of an ordinary file, without waiting. Returns how much of it.
std::uint64_t startReading(const std::string& path, std::uint64_t mostBytes);

/// Holds bytes for a while, in a nameless file in the folder for temporary ones.
class ScratchFile {
public:
    ScratchFile() = default;
    ~ScratchFile();
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;

    /// Returns their place, or nothing if there is no room.
    std::optional<std::uint64_t> put(std::string_view bytes);
    /// Reads what one `put` stored, and frees its room. False if that fails.
    bool take(std::uint64_t place, void* into, std::size_t count);

    // For a caller that chooses the places itself, and uses neither call above.
    /// False if there is no room.
    bool write(std::uint64_t place, std::string_view bytes);
    /// False if that fails. Threads may read at the same time.
    bool read(std::uint64_t place, void* into, std::size_t count) const;

private:
    int descriptor_ = -1;
    std::uint64_t end_ = 0;
    std::size_t held_ = 0;
};

/// Rises whenever the process reads something that was not in memory.
std::uint64_t blocksReadFromDisk();

/// How many bytes the process may map: the machine's memory, or a lower limit.
std::uint64_t usableMemory();

} // namespace txs::engine
