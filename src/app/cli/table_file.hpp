#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/posix_process.hpp"
#include "io/resume_record.hpp"

namespace txs::cli {

/// A batch's table, which grows in place so that it can be resumed. An older table stays until
/// there is a row to replace it. Any other file may yet turn out to be read, as a class list is,
/// so it stays until the end, while the rows grow in a hidden file beside it.
class TableFile {
public:
    /// Changes nothing yet. Throws UsageError if it cannot be resumed.
    TableFile(std::string path, bool resume);
    ~TableFile();
    TableFile(const TableFile&) = delete;
    TableFile& operator=(const TableFile&) = delete;

    /// False for a pipe or a device.
    [[nodiscard]] bool resumable() const { return resumable_; }
    /// Whether `--resume` has found rows, or room for them.
    [[nodiscard]] bool resuming() const { return resuming_; }

    /// Drops whatever is not kept, and returns what is. Resuming with no record computes it all
    /// again, checks the rows that are there and adds the rest.
    io::Checkpoint begin(const std::optional<io::ResumeRecord>& earlier);
    /// The header, unless rows were kept, and then whole rows.
    void write(std::string_view rows);
    /// Whether the file holds this run's rows and no others.
    [[nodiscard]] bool current() const { return !sparing_ && bytes_ >= existingBytes_; }
    /// Sets the table's part of it. Throws io::OverwriteError if the file has been read by now.
    void describe(io::Checkpoint& checkpoint) const;
    /// A run that `failed` and has no row leaves an older file alone.
    void finish(bool failed);
    /// Puts back what was there, as far as that was no table.
    void withdraw();

private:
    [[nodiscard]] bool holds(const io::Checkpoint& checkpoint) const;
    void append(std::string_view rows);
    void replaceOld();
    void check(const std::error_code& error) const;

    std::string path_;
    io::FileStatus old_;
    /// Where the rows grow.
    std::string workPath_;
    bool resumable_ = true;
    bool resuming_ = false;
    /// The older file is untouched, and the header waits here.
    bool sparing_ = false;
    std::optional<std::string> header_;
    std::uint64_t bytes_ = 0;
    std::uint64_t checksum_ = 0;
    /// The bytes that are compared and not written.
    std::uint64_t existingBytes_ = 0;
    std::optional<OpenFile> table_;
};

} // namespace txs::cli
