#include "cli/table_file.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/resumption.hpp"
#include "engine/batch/outputs.hpp"
#include "io/paths.hpp"

namespace txs::cli {
namespace {

constexpr std::uint64_t tableBlock = 1 << 20;

} // namespace

TableFile::TableFile(std::string path, bool resume)
    : path_(std::move(path)), old_(io::fileStatus(path_)), workPath_(path_),
      resumable_(old_.kind != io::FileKind::Other && !path_.starts_with("/dev/fd/") &&
                 path_ != "/dev/stdout") {
    if (resume && !resumable_) {
        throw UsageError(path_ + ": --resume needs the table in an ordinary file");
    }
    if (!resumable_ || old_.kind != io::FileKind::File) {
        return;
    }
    const std::string hidden =
        fmt::format("{}/.{}.unfinished", io::folderOf(path_), io::nameOf(path_));
    const bool foreign = old_.bytes > 0 && !engine::isResultTable(path_);
    if (foreign && (!resume || io::fileStatus(hidden).kind == io::FileKind::File)) {
        workPath_ = hidden;
    }
    resuming_ = resume;
    sparing_ = !resume && old_.bytes > 0;
}

TableFile::~TableFile() {
    if (table_ && sparing_) {
        withdraw();
    }
}

io::Checkpoint TableFile::begin(const std::optional<io::ResumeRecord>& earlier) {
    table_.emplace(workPath_);
    io::Checkpoint kept;
    if (resuming_ && !earlier) {
        existingBytes_ = io::fileStatus(workPath_).bytes;
    } else if (earlier && !holds(earlier->checkpoint)) {
        report(path_ + ": the table has lost rows or was changed, so it is made afresh");
    } else if (earlier) {
        kept = earlier->checkpoint;
    }
    // A start at the beginning writes the header again.
    if (kept.input == 0 && kept.frame == 0 && kept.member == 0) {
        kept = {};
    }
    bytes_ = kept.tableBytes;
    checksum_ = kept.tableChecksum;
    if (existingBytes_ == 0 && !sparing_) {
        check(table_->truncate(bytes_));
    }
    return kept;
}

void TableFile::write(std::string_view rows) {
    if (sparing_ && !header_) {
        header_ = rows;
        return;
    }
    replaceOld();
    table_->isTerminal() ? append(forTerminal(rows)) : append(rows);
}

void TableFile::replaceOld() {
    if (sparing_) {
        io::refuseIfRead(path_);
        sparing_ = false;
        check(table_->truncate(0));
        append(header_.value_or(""));
    }
}

void TableFile::append(std::string_view rows) {
    const std::size_t known =
        bytes_ < existingBytes_ ? std::min(existingBytes_ - bytes_, rows.size()) : 0;
    if (known > 0 && table_->read(bytes_, known) != rows.substr(0, known)) {
        refuseToResume(path_, "with other options or inputs");
    }
    if (const std::error_code error = table_->write(bytes_ + known, rows.substr(known))) {
        // Half a row could be taken for a figure.
        static_cast<void>(table_->truncate(bytes_ + known));
        check(error);
    }
    bytes_ += rows.size();
    checksum_ = io::checksum(checksum_, rows);
}

void TableFile::describe(io::Checkpoint& checkpoint) const {
    io::refuseIfRead(path_);
    checkpoint.tableBytes = bytes_;
    checkpoint.tableChecksum = checksum_;
}

void TableFile::finish(bool failed) {
    if (sparing_ && failed) {
        return;
    }
    replaceOld();
    if (bytes_ < existingBytes_) {
        refuseToResume(path_, "from other inputs");
    }
    if (workPath_ != path_) {
        // A rename would lose the old file's permissions, and replace a link.
        io::AtomicFile whole(path_);
        for (std::uint64_t at = 0; at < bytes_; at += tableBlock) {
            const std::string block = table_->read(at, tableBlock);
            whole.write(std::as_bytes(std::span(block)));
        }
        whole.commit();
        std::remove(workPath_.c_str());
    }
}

void TableFile::withdraw() {
    if (workPath_ != path_ || old_.kind == io::FileKind::Missing) {
        std::remove(workPath_.c_str());
    } else if (old_.bytes == 0) {
        static_cast<void>(table_->truncate(0));
    }
}

bool TableFile::holds(const io::Checkpoint& checkpoint) const {
    const std::uint64_t bytes = checkpoint.tableBytes;
    if (bytes > io::fileStatus(workPath_).bytes) {
        return false;
    }
    std::uint64_t found = 0;
    for (std::uint64_t at = 0; at < bytes; at += tableBlock) {
        found = io::checksum(found, table_->read(at, std::min(tableBlock, bytes - at)));
    }
    return found == checkpoint.tableChecksum;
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

} // namespace txs::cli
