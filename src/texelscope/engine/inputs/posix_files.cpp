#include "engine/inputs/posix_files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/write_error.hpp"

namespace txs::engine {
namespace {

std::string lastSystemError() {
    return std::generic_category().message(errno);
}

} // namespace

std::optional<std::string> realPath(const std::string& path) {
    const std::unique_ptr<char, void (*)(void*)> real(::realpath(path.c_str(), nullptr), std::free);
    return real ? std::optional<std::string>(real.get()) : std::nullopt;
}

void readFolder(const std::string& path,
                const std::function<void(std::string_view, FileKind)>& visit) {
    const auto failure = [&] {
        return FileError(path, "cannot list the folder: " + lastSystemError() +
                                   "; check its permissions");
    };
    const std::unique_ptr<DIR, void (*)(DIR*)> folder(::opendir(path.c_str()),
                                                      [](DIR* open) { ::closedir(open); });
    if (!folder) {
        throw failure();
    }
    errno = 0;
    for (; const dirent* entry = ::readdir(folder.get()); errno = 0) {
        if (entry->d_name[0] != '.') {
            visit(entry->d_name, entry->d_type == DT_REG
                                     ? FileKind::File
                                     : fileStatus(path + "/" + entry->d_name).kind);
        }
    }
    if (errno != 0) {
        throw failure();
    }
}

void makeFoldersFor(const std::string& file) {
    const std::size_t slash = file.rfind('/');
    if (slash == std::string::npos || slash == 0) {
        return;
    }
    const std::string folder = file.substr(0, slash);
    if (fileStatus(folder).kind == FileKind::Folder) {
        return;
    }
    // Making the way to ".." would open a path to old files that no check could see before.
    if (folder.ends_with("/..")) {
        throw FileError(folder, "no such folder; give the output without \"..\"");
    }
    makeFoldersFor(folder);
    if (::mkdir(folder.c_str(), 0777) != 0) {
        const std::string cause = lastSystemError();
        // Another thread may have made it meanwhile.
        if (fileStatus(folder).kind != FileKind::Folder) {
            throw io::WriteError(folder,
                                 "cannot make the folder: " + cause + "; choose another output");
        }
    }
}

std::uint64_t startReading(const std::string& path, std::uint64_t mostBytes) {
    // Opening a pipe would disturb its writer.
    const FileStatus file = fileStatus(path);
    const int descriptor =
        file.kind == FileKind::File ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return 0;
    }
    const std::uint64_t bytes = std::min(file.bytes, mostBytes);
    ::posix_fadvise(descriptor, 0, static_cast<off_t>(bytes), POSIX_FADV_WILLNEED);
    ::close(descriptor);
    return bytes;
}

ScratchFile::~ScratchFile() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

bool ScratchFile::write(std::uint64_t place, std::string_view bytes) {
    if (descriptor_ < 0) {
        const char* folder = std::getenv("TMPDIR");
        std::string path = std::string(folder != nullptr ? folder : "/tmp") + "/texelscope-XXXXXX";
        descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
        if (descriptor_ >= 0) {
            ::unlink(path.c_str());
        }
    }
    return ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(place)) ==
           std::ssize(bytes);
}

bool ScratchFile::read(std::uint64_t place, void* into, std::size_t count) const {
    return ::pread(descriptor_, into, count, static_cast<off_t>(place)) ==
           static_cast<off_t>(count);
}

std::optional<std::uint64_t> ScratchFile::put(std::string_view bytes) {
    if (!write(end_, bytes)) {
        return std::nullopt;
    }
    ++held_;
    return std::exchange(end_, end_ + bytes.size());
}

bool ScratchFile::take(std::uint64_t place, void* into, std::size_t count) {
    const auto offset = static_cast<off_t>(place);
    const auto length = static_cast<off_t>(count);
    const bool whole = read(place, into, count);
    ::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, length);
    end_ = --held_ > 0 ? end_ : 0;
    return whole;
}

std::uint64_t blocksReadFromDisk() {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return static_cast<std::uint64_t>(usage.ru_inblock);
}

std::uint64_t usableMemory() {
    auto bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) {
            bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
        }
    }
    return bytes;
}

} // namespace txs::engine
