#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "core/error.hpp"

// The list of files that this process has read. InputFile keeps it, so it is whole whatever a
// reader opens along the way, and no command needs to know which of its options name files.

namespace txs::io {

/// The device and the node, which are the same for every name of one file, links included.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

enum class FileKind : std::uint8_t { Missing, File, Folder, Other };

struct FileStatus {
    FileKind kind = FileKind::Missing;
    FileIdentity identity{};
    std::uint64_t bytes = 0;
    std::int64_t modifiedNanoseconds = 0;
    /// Of its content, name or attributes. No program can set it back.
    std::int64_t changedNanoseconds = 0;
};

/// Follows links. A dangling or looping one is Missing.
FileStatus fileStatus(const std::string& path);

/// An output is a file that is read.
class OverwriteError : public FileError {
public:
    explicit OverwriteError(const std::string& output)
        : FileError(output, "this would write over an input; choose another output") {}
};

/// For a file that is yet to be opened. A million files of one disk take a few megabytes at most.
void markAsRead(const FileStatus& file);
bool wasRead(const FileStatus& file);
/// Throws OverwriteError.
void refuseIfRead(const std::string& output);

/// How this process treats files. Change it only while no other thread uses one.
struct FilePolicy {
    /// An AtomicFile refuses to replace a file that was read. An editor leaves this off, and calls
    /// refuseIfRead for all but the file that it saves.
    bool protectInputs = false;
    /// An AtomicFile leaves a file alone that already holds the same bytes.
    bool keepIdentical = false;
    /// Told of each ordinary file that is opened, written or missed, on that thread.
    std::function<void(const std::string& path, const FileStatus&)> watcher{};
};
FilePolicy& filePolicy();

/// The status of a file that a result would depend on if it were there. The watcher hears of it.
FileStatus lookFor(const std::string& path);

/// For InputFile and AtomicFile. A new file may have the node of one that was read and removed.
void noteOpened(const std::string& path, const FileStatus& file);
void noteWritten(const std::string& path, const FileStatus& file);

} // namespace txs::io
