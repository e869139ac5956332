#include "cli/resumption.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

/// Whether the rows of release 0.2.0, or of an earlier one, may differ from ours. It took other
/// members of archives and no difference between single images, and read many labels otherwise.
bool isCorrectedSince(const engine::Job& job, const std::string& regionsPath) {
    return job.inputs->hasArchives() || (job.read.difference && job.inputs->several()) ||
           (job.regions && (job.regions->isPerImage() || job.regions->isPerFrame())) ||
           io::isAnyOf(io::extensionOf(regionsPath), {".txt", ".xml", ".csv"});
}

} // namespace

void refuseToResume(const std::string& output, std::string_view difference) {
    throw UsageError(fmt::format("{}: cannot resume a run that was made {}; repeat that run's "
                                 "command, or drop --resume to start afresh",
                                 output, difference));
}

Resumption::Resumption(std::string output, std::string recordPath, std::string regionsPath)
    : output_(std::move(output)), path_(std::move(recordPath)),
      regionsPath_(std::move(regionsPath)), broken_(path_.empty()) {
    if (!broken_) {
        io::filePolicy().watcher = [this](const auto& path, const auto& file) { log(path, file); };
    }
}

Resumption::~Resumption() {
    io::filePolicy().watcher = nullptr;
}

void Resumption::log(const std::string& path, const io::FileStatus& file) {
    if (path != regionsPath_ && path != path_) {
        const std::uint64_t stamp = io::stampOf(file);
        const std::lock_guard lock(mutex_);
        io::appendFileLine(pending_, path, stamp);
    }
}

void Resumption::load(const io::RunIdentity& identity, const engine::Job& job) {
    const engine::InputList& inputs = *job.inputs;
    if (io::fileStatus(path_).kind == io::FileKind::File) {
        earlier_ = io::readResumeRecord(io::InputFile(path_), [](const std::string& path) {
            return io::stampOf(io::fileStatus(path));
        });
    }
    if (!earlier_) {
        return;
    }
    const std::string& changed = earlier_->changed;
    const bool outdated =
        earlier_->identity.options != identity.options && isCorrectedSince(job, regionsPath_);
    // Such a record counted fewer kinds of file in a folder of regions, and none of its rows stay.
    const bool comparable = !outdated || io::fileStatus(regionsPath_).kind != io::FileKind::Folder;
    if (earlier_->identity.options != identity.options &&
        earlier_->identity.options != identity.typedOptions) {
        refuseToResume(output_, "with other options");
    } else if (comparable && earlier_->identity.regions != identity.regions) {
        refuseToResume(output_, "with other regions" +
                                    (changed.empty() ? "" : " (" + changed + " has changed)"));
    } else if (earlier_->identity.inputs != identity.inputs) {
        refuseToResume(output_, "from other inputs");
    }
    if (earlier_->version == 1) {
        migrate(inputs);
    }
    if (outdated) {
        earlier_->checkpoint = {};
    }
    if (!changed.empty()) {
        report(fmt::format("{}: changed since the interrupted run, so the work on {} is done again "
                           "from there",
                           changed, output_));
    }
}

/// Version 1 names no files, but its own time is that of its checkpoint.
void Resumption::migrate(const engine::InputList& inputs) {
    const std::int64_t saved = io::fileStatus(path_).modifiedNanoseconds;
    io::Checkpoint& checkpoint = earlier_->checkpoint;
    const std::size_t begun = checkpoint.input + (checkpoint.frame > 0 ? 1 : 0);
    for (std::size_t input = 0; input < std::min(begun, inputs.size()); ++input) {
        const std::string path = inputs.path(input);
        const io::FileStatus file = io::fileStatus(path);
        if (file.kind == io::FileKind::File && file.modifiedNanoseconds > saved) {
            earlier_->changed = path;
            checkpoint = {};
            return;
        }
        log(path, file);
    }
}

void Resumption::begin(const io::RunIdentity& identity, std::uint64_t device,
                       const io::Checkpoint& from) {
    if (earlier_ && earlier_->version > 1 && from != io::Checkpoint{}) {
        bytes_ = earlier_->logBytes;
        checksum_ = earlier_->logChecksum;
    } else {
        pending_.insert(0, io::recordStart(identity, device));
    }
}

void Resumption::open() {
    try {
        broken_ = static_cast<bool>(file_.emplace(path_).truncate(bytes_));
    } catch (const FileError&) {
        broken_ = true;
    }
}

void Resumption::save(const io::Checkpoint& checkpoint) {
    // A folder of images is made along with the first of them.
    if (!file_ && !broken_) {
        if (io::fileStatus(io::folderOf(path_)).kind == io::FileKind::Missing) {
            return;
        }
        open();
    }
    std::string lines;
    {
        const std::lock_guard lock(mutex_);
        lines.swap(pending_);
    }
    if (broken_) {
        return;
    }
    checksum_ = io::checksum(checksum_, lines);
    const std::string last = io::checkpointLine(checkpoint, checksum_);
    checksum_ = io::checksum(checksum_, last);
    broken_ = static_cast<bool>(file_->write(bytes_, lines.append(last)));
    bytes_ += lines.size();
}

void Resumption::finish() {
    if (file_ || earlier_) {
        std::remove(path_.c_str());
    }
}

} // namespace txs::cli
