#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/file.hpp"

// What an unfinished batch keeps, so that it can be carried on. Version 2 is a log of lines:
//
//     texelscope resume 2
//     run OPTIONS REGIONS INPUTS GL
//     file STAMP PATH                   a file that was read, written or looked for
//     done FIGURES... CHECKSUM          a Checkpoint, and the checksum of all before it
//
// A row depends only on files that are logged before its checkpoint. So if a file has changed, the
// last checkpoint before its line still holds. Version 1 is one checkpoint, and knows no files.

namespace txs::io {

/// CRC-32 of `text`, carried on from `before`.
std::uint64_t checksum(std::uint64_t before, std::string_view text);

/// What a batch's results depend on, as checksums.
struct RunIdentity {
    std::uint64_t options = 0;
    std::uint64_t regions = 0;
    std::uint64_t inputs = 0;
    /// What a record of release 0.2.0 or before would have for `options`. It is not written.
    std::uint64_t typedOptions = 0;
};

/// How much of a batch is whole. The place is that of an engine::Position.
struct Checkpoint {
    std::uint64_t tableBytes = 0;
    std::uint64_t tableChecksum = 0;
    std::uint64_t input = 0;
    std::uint64_t frame = 0;
    std::uint64_t member = 0;
    std::uint64_t surplus = 0;
    std::uint64_t inputsDone = 0;
    std::uint64_t inputsFailed = 0;
    bool operator==(const Checkpoint&) const = default;
};

struct ResumeRecord {
    int version = 2;
    RunIdentity identity{};
    /// The position of its kind, in engine::deviceKinds.
    std::uint64_t device = 0;
    /// The last that still holds.
    Checkpoint checkpoint{};
    /// The length and checksum of the log up to there, from where it can be carried on.
    std::uint64_t logBytes = 0;
    std::uint64_t logChecksum = 0;
    /// The file that spoils the later checkpoints, if any.
    std::string changed{};
};

/// Differs once the file has been changed, made or removed.
std::uint64_t stampOf(const FileStatus& file);

std::string recordStart(const RunIdentity& identity, std::uint64_t device);
void appendFileLine(std::string& log, std::string_view path, std::uint64_t stamp);
/// `logChecksum` is of all that precedes the line.
std::string checkpointLine(const Checkpoint& checkpoint, std::uint64_t logChecksum);

/// Reads either version, in constant memory, as far as it is whole and `stampNow` agrees with it.
/// Nothing if its start is damaged, or of another version.
std::optional<ResumeRecord>
readResumeRecord(const InputFile& file,
                 const std::function<std::uint64_t(const std::string& path)>& stampNow);

} // namespace txs::io
