#include "cli/posix_claim.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <vector>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/posix_process.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/inputs/posix_files.hpp"
#include "io/paths.hpp"

namespace txs::cli {
namespace {

/// Sorted hashes of the names below the folder.
std::vector<std::size_t> namesToClaim(const engine::Job& job, const engine::Shard& shard) {
    const std::hash<std::string_view> hash;
    if (!job.images->folder) {
        return {hash(io::nameOf(job.images->path))};
    }
    const engine::InputList& inputs = *job.inputs;
    std::vector<std::size_t> names;
    for (std::size_t entry = 0; entry < inputs.size(); ++entry) {
        // An archive hides its members' names, and which shard has the inputs after it.
        if (inputs.isArchive(entry) || (inputs.hasArchives() && shard.count > 1)) {
            names.push_back(hash(fmt::format("{} {}/{}", io::absolutePath(inputs.path(entry)),
                                             shard.index, shard.count)));
        } else if (shard.takes(entry) && inputs.problem(entry).empty()) {
            const std::string path = engine::outputPath(job, inputs.named(entry));
            names.push_back(
                hash(path.substr(path.find_first_not_of('/', job.images->path.size()))));
        }
    }
    std::ranges::sort(names);
    return names;
}

/// A list that is not locked is of a run that was killed, and is removed.
bool holdsAny(const std::string& list, const std::vector<std::size_t>& names) {
    const int descriptor = ::open(list.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    const bool live = ::flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    ::close(descriptor);
    if (!live) {
        ::unlink(list.c_str());
        return false;
    }
    std::ifstream file(list, std::ios::binary);
    for (std::size_t name = 0; file.read(reinterpret_cast<char*>(&name), sizeof name);) {
        if (std::ranges::binary_search(names, name)) {
            return true;
        }
    }
    return false;
}

} // namespace

OutputClaim::OutputClaim(const engine::Job& job, const engine::Shard& shard) {
    const io::FileKind kind =
        job.images ? io::fileStatus(job.images->path).kind : io::FileKind::Other;
    if (kind == io::FileKind::Other) {
        return;
    }
    const std::string& output = job.images->path;
    const std::vector<std::size_t> names = namesToClaim(job, shard);
    lists_ = (job.images->folder ? output : io::folderOf(output)) + "/.texelscope-runs";
    // A run that is ending may remove either folder meanwhile.
    for (int tries = 0; tries < 3 && descriptor_ < 0; ++tries) {
        if (job.images->folder && kind == io::FileKind::Missing) {
            engine::makeFoldersFor(lists_);
            made_ = output;
        }
        ::mkdir(lists_.c_str(), 0777);
        const std::unique_ptr<DIR, void (*)(DIR*)> folder(::opendir(lists_.c_str()),
                                                          [](DIR* open) { ::closedir(open); });
        if (!folder) {
            continue;
        }
        // Of two runs that start together, one goes ahead.
        ::flock(::dirfd(folder.get()), LOCK_EX);
        while (const dirent* entry = ::readdir(folder.get())) {
            if (entry->d_name[0] != '.' && holdsAny(lists_ + "/" + entry->d_name, names)) {
                throw FileError(output, "another run is writing the same images; wait, or choose "
                                        "another output");
            }
        }
        path_ = lists_ + "/XXXXXX";
        descriptor_ = ::mkostemp(path_.data(), O_CLOEXEC);
        if (descriptor_ >= 0) {
            ::fchmod(descriptor_, 0644);
            ::flock(descriptor_, LOCK_EX);
            static_cast<void>(writeAll(descriptor_, {reinterpret_cast<const char*>(names.data()),
                                                     names.size() * sizeof(std::size_t)}));
        }
    }
}

OutputClaim::~OutputClaim() {
    if (descriptor_ >= 0) {
        ::unlink(path_.c_str());
        ::close(descriptor_);
    }
    // Each stays unless it is empty.
    for (const std::string& folder : {lists_, made_}) {
        if (!folder.empty()) {
            ::rmdir(folder.c_str());
        }
    }
}

} // namespace txs::cli
