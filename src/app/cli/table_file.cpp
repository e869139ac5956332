#include "cli/table_file.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "core/error.hpp"
#include "engine/posix_files.hpp"
#include "io/file.hpp"

namespace txs::cli {

TableFile::TableFile(std::string path, const RunIdentity& identity, bool resume)
    : path_(std::move(path)), recordPath_(path_ + ".resume"), record_{.identity = identity} {
    const engine::FileStatus status = engine::fileStatus(path_);
    resumable_ = status.kind != engine::FileKind::Other && !path_.starts_with("/dev/fd/") &&
                 path_ != "/dev/stdout";
    if (resume && !resumable_) {
        throw UsageError(path_ + ": --resume needs the table in an ordinary file");
    }
    if (!resume || status.kind != engine::FileKind::File) {
        return;
    }
    if (engine::fileStatus(recordPath_).kind == engine::FileKind::File) {
        earlier_ = ResumeRecord::parse(io::readFile(recordPath_));
    }
    if (!earlier_) {
        existingBytes_ = status.bytes;
    } else if (earlier_->identity.options != identity.options) {
        refuse("with other options");
    } else if (earlier_->identity.regions != identity.regions) {
        refuse("with other regions");
    } else if (earlier_->identity.inputs != identity.inputs) {
        refuse("from other inputs");
    }
}

engine::Position TableFile::begin(bool onGl) {
    if (earlier_ && earlier_->onGl != onGl) {
        refuse("on another device");
    }
    table_.emplace(path_);
    record_.onGl = onGl;
    // A start at the beginning writes the header again.
    if (earlier_ && earlier_->next != engine::Position{}) {
        if (holds(*earlier_)) {
            record_ = *earlier_;
            inputsFailedEarlier_ = record_.inputsFailed;
        } else {
            report(path_ + ": the table has lost rows or was changed, so it is made afresh");
        }
    }
    if (existingBytes_ == 0) {
        check(table_->truncate(record_.tableBytes));
        saveRecord();
    }
    return record_.next;
}

void TableFile::write(std::string_view rows) {
    const std::uint64_t at = record_.tableBytes;
    const std::size_t known = at < existingBytes_ ? std::min(existingBytes_ - at, rows.size()) : 0;
    if (known > 0 && table_->read(at, known) != rows.substr(0, known)) {
        refuse("with other options or inputs");
    }
    if (const std::error_code error = table_->write(at + known, rows.substr(known))) {
        // Half a row could be taken for a figure.
        static_cast<void>(table_->truncate(at + known));
        check(error);
    }
    record_.tableBytes += rows.size();
    record_.tableChecksum = checksum(record_.tableChecksum, rows);
}

void TableFile::checkpoint(const engine::BatchProgress& progress) {
    record_.next = progress.next;
    record_.inputsFailed = inputsFailedEarlier_ + progress.inputsFailed;
    if (record_.tableBytes > existingBytes_) {
        saveRecord();
    }
}

void TableFile::finish() {
    if (record_.tableBytes < existingBytes_) {
        refuse("from other inputs");
    }
    if (recordFile_ || earlier_) {
        std::remove(recordPath_.c_str());
    }
}

bool TableFile::holds(const ResumeRecord& record) const {
    constexpr std::uint64_t block = 1 << 20;
    std::uint64_t found = 0;
    for (std::uint64_t at = 0; at < record.tableBytes; at += block) {
        found = checksum(found, table_->read(at, std::min(block, record.tableBytes - at)));
    }
    return found == record.tableChecksum;
}

/// A table can be resumed without its record, only slowly, so failing to keep one stops nothing.
void TableFile::saveRecord() {
    const std::string text = record_.text();
    try {
        if (resumable_ && !recordFile_) {
            static_cast<void>(recordFile_.emplace(recordPath_).truncate(text.size()));
        }
    } catch (const FileError&) {
        return;
    }
    if (recordFile_) {
        static_cast<void>(recordFile_->write(0, text));
    }
}

void TableFile::check(const std::error_code& error) const {
    if (error == std::errc::broken_pipe) {
        throw ClosedPipe{};
    }
    if (error) {
        throw FileError(path_, fmt::format("cannot write: {}; {}", error.message(),
                                           resumable_ ? "make room, then repeat the command with "
                                                        "--resume"
                                                      : "choose another output"));
    }
}

void TableFile::refuse(std::string_view difference) const {
    throw UsageError(fmt::format("{}: cannot resume a table that was made {}; repeat that run's "
                                 "command, or drop --resume to start afresh",
                                 path_, difference));
}

} // namespace txs::cli
