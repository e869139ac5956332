#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/posix_process.hpp"
#include "cli/resume_record.hpp"
#include "engine/batch.hpp"

namespace txs::cli {

/// A table that can be resumed. While it is unfinished, PATH.resume says how much of it is whole.
/// Resuming a table that has no such record computes it all again, checks the rows that are there
/// and adds the rest.
class TableFile {
public:
    /// Changes nothing yet. Throws UsageError if the table to resume is another run's.
    TableFile(std::string path, const RunIdentity& identity, bool resume);

    /// The record that this run carries on from.
    [[nodiscard]] const std::optional<ResumeRecord>& earlier() const { return earlier_; }

    /// Drops whatever is not kept. Returns where the batch starts.
    engine::Position begin(bool onGl);
    void write(std::string_view rows);
    /// Everything written so far is whole.
    void checkpoint(const engine::BatchProgress& progress);
    void finish();

    /// Those that failed before this run began.
    [[nodiscard]] std::size_t inputsFailedEarlier() const { return inputsFailedEarlier_; }
    /// False for a pipe or a device.
    [[nodiscard]] bool resumable() const { return resumable_; }

private:
    [[nodiscard]] bool holds(const ResumeRecord& record) const;
    void saveRecord();
    void check(const std::error_code& error) const;
    [[noreturn]] void refuse(std::string_view difference) const;

    std::string path_;
    std::string recordPath_;
    bool resumable_ = true;
    std::optional<ResumeRecord> earlier_;
    ResumeRecord record_;
    std::size_t inputsFailedEarlier_ = 0;
    /// The bytes that are compared and not written.
    std::uint64_t existingBytes_ = 0;
    std::optional<OpenFile> table_;
    std::optional<OpenFile> recordFile_;
};

} // namespace txs::cli
