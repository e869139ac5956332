#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "cli/posix_process.hpp"
#include "engine/job/job.hpp"
#include "io/resume_record.hpp"

namespace txs::cli {

/// Throws the UsageError for an output that another run made, such as "with other options".
[[noreturn]] void refuseToResume(const std::string& output, std::string_view difference);

/// Keeps a batch's resume record, and carries on from an earlier one. While it lives, it logs
/// every file that the process reads or writes.
class Resumption {
public:
    /// `output` is for messages. The file at `regionsPath` is known by its content, so it is not
    /// logged. With an empty `recordPath`, nothing is.
    Resumption(std::string output, std::string recordPath, std::string regionsPath);
    ~Resumption();
    Resumption(const Resumption&) = delete;
    Resumption& operator=(const Resumption&) = delete;

    /// Reads the earlier record, if there is one. Throws UsageError if it is another run's.
    void load(const io::RunIdentity& identity, const engine::Job& job);
    [[nodiscard]] const std::optional<io::ResumeRecord>& earlier() const { return earlier_; }

    /// Changes no file yet. `from` is the earlier checkpoint, or empty to start afresh.
    void begin(const io::RunIdentity& identity, std::uint64_t device, const io::Checkpoint& from);
    /// Work can be done again without a record, so failing to keep one stops nothing.
    void save(const io::Checkpoint& checkpoint);
    /// Removes the record.
    void finish();

private:
    void log(const std::string& path, const io::FileStatus& file);
    void migrate(const engine::InputList& inputs);
    void open();

    std::string output_;
    std::string path_;
    std::string regionsPath_;
    std::optional<io::ResumeRecord> earlier_;

    std::mutex mutex_;
    /// The lines since the last checkpoint.
    std::string pending_;
    std::optional<OpenFile> file_;
    std::uint64_t bytes_ = 0;
    std::uint64_t checksum_ = 0;
    bool broken_ = false;
};

} // namespace txs::cli
