#include "io/file.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstring>
#include <fstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/huge_pages.hpp"
#include "io/write_error.hpp"

namespace txs::io {
namespace {

constexpr std::size_t headBytes = std::size_t{32} << 10;

std::string_view adviceOn(int error) {
    switch (error) {
    case ENOENT:
    case ENOTDIR:
        return "; check the path";
    case EACCES:
    case EPERM:
        return "; check its permissions";
    case EISDIR:
    case ESPIPE:
        return "; name a file";
    case ENOSPC:
    case EDQUOT:
        return "; free some space, or write elsewhere";
    default:
        return "";
    }
}

[[noreturn]] void failSystemCall(const std::string& path, std::string_view verb, int error) {
    const std::string cause = fmt::format("cannot {}: {}{}", verb,
                                          std::generic_category().message(error), adviceOn(error));
    verb == "write" ? throw WriteError(path, cause) : throw FileError(path, cause);
}

template <typename Call> auto untilDone(Call call) {
    auto result = call();
    while (result < 0 && errno == EINTR) {
        result = call();
    }
    return result;
}

FileStatus statusFrom(const struct stat& status) {
    const auto nanoseconds = [](timespec at) { return at.tv_sec * 1'000'000'000 + at.tv_nsec; };
    return {.kind = S_ISREG(status.st_mode)   ? FileKind::File
                    : S_ISDIR(status.st_mode) ? FileKind::Folder
                                              : FileKind::Other,
            .identity = {status.st_dev, status.st_ino},
            .bytes = static_cast<std::uint64_t>(status.st_size),
            .modifiedNanoseconds = nanoseconds(status.st_mtim),
            .changedNanoseconds = nanoseconds(status.st_ctim)};
}

FileStatus statusOfOpen(int descriptor, const std::string& path) {
    struct stat status {};
    if (::fstat(descriptor, &status) != 0) {
        failSystemCall(path, "read", errno);
    }
    return statusFrom(status);
}

std::string readToEnd(int descriptor, const std::string& path) {
    std::string content;
    std::array<char, headBytes> block;
    for (;;) {
        const auto got = untilDone([&] { return ::read(descriptor, block.data(), block.size()); });
        if (got < 0) {
            failSystemCall(path, "read", errno);
        }
        if (got == 0) {
            return content;
        }
        content.append(block.data(), static_cast<std::size_t>(got));
    }
}

/// With its final slash, or empty.
std::string folderPart(const std::string& path) {
    return path.substr(0, path.rfind('/') + 1);
}

/// The descriptor behind a name such as /dev/stdout leads to, or -1. Renaming over its file would
/// cut off whoever opened it, and opening it again would lose its position.
int descriptorNamed(std::string_view path) {
    int descriptor = -1;
    if (path.starts_with("/proc/self/fd/") || path.starts_with("/dev/fd/")) {
        std::from_chars(path.data() + path.rfind('/') + 1, path.data() + path.size(), descriptor);
    }
    return descriptor;
}

/// The file that writing to `path` would change or create.
std::string followLinks(std::string path) {
    constexpr int mostLinks = 40;
    std::array<char, PATH_MAX> target;
    for (int hop = 0; hop < mostLinks && descriptorNamed(path) < 0; ++hop) {
        const auto length = ::readlink(path.c_str(), target.data(), target.size());
        if (length <= 0) {
            break;
        }
        path = target[0] == '/' ? "" : folderPart(path);
        path.append(target.data(), static_cast<std::size_t>(length));
    }
    return path;
}

/// Hidden, so that one left by a killed run is never taken for an input.
std::string temporaryBeside(const std::string& path) {
    static std::atomic<unsigned> serial{0};
    return fmt::format("{}.texelscope-{}-{}.tmp", folderPart(path), ::getpid(), serial++);
}

} // namespace

FileStatus fileStatus(const std::string& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 ? statusFrom(status) : FileStatus{};
}

Buffer::Buffer(std::size_t size) : data_(new std::uint8_t[size]), size_(size) {
    preferHugePages(data_.get(), size);
}

Buffer Buffer::copyOf(std::string_view bytes) {
    Buffer copy(bytes.size());
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(copy.data()));
    return copy;
}

InputFile::InputFile(std::string name, Buffer content)
    : name_(std::move(name)), head_(std::move(content)), size_(head_.size()) {}

// Delegating makes the destructor close the descriptor when `load` throws.
InputFile::InputFile(std::string path) : InputFile(std::move(path), Buffer()) {
    load(untilDone([&] { return ::open(name_.c_str(), O_RDONLY | O_CLOEXEC); }));
    noteOpened(name_, opened_);
}

InputFile InputFile::standardInput() {
    InputFile file("-", Buffer());
    file.load(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    markAsRead(file.opened_);
    // A script may have read some of it already.
    const auto used =
        static_cast<std::uint64_t>(std::max<off_t>(::lseek(STDIN_FILENO, 0, SEEK_CUR), 0));
    if (used > 0 && used <= file.size()) {
        return file.part("-", used, file.size() - used);
    }
    return file;
}

InputFile::InputFile(InputFile&& other) noexcept
    : name_(std::move(other.name_)), head_(std::move(other.head_)), size_(other.size_),
      descriptor_(std::exchange(other.descriptor_, -1)), start_(other.start_),
      opened_(std::move(other.opened_)) {}

InputFile::~InputFile() {
    close();
}

void InputFile::close() {
    if (descriptor_ >= 0) {
        ::close(std::exchange(descriptor_, -1));
    }
}

void InputFile::load(int descriptor) {
    descriptor_ = descriptor;
    if (descriptor_ < 0) {
        failSystemCall(name_, "read", errno);
    }
    opened_ = statusOfOpen(descriptor_, name_);
    std::array<char, headBytes> block;
    const auto got = untilDone([&] { return ::pread(descriptor_, block.data(), block.size(), 0); });
    if (got < 0 && errno != ESPIPE) {
        failSystemCall(name_, "read", errno);
    }
    head_ = got < 0 ? Buffer::copyOf(readToEnd(descriptor_, name_))
                    : Buffer::copyOf({block.data(), static_cast<std::size_t>(got)});
    size_ = std::max<std::uint64_t>(head_.size(), got == headBytes ? opened_.bytes : 0);
    if (size_ == head_.size()) {
        close();
    }
}

void InputFile::read(std::uint64_t offset, std::size_t count, void* into) const {
    if (offset > size_ || count > size_ - offset) {
        throw FileError(name_, "the file is truncated; copy or export it again");
    }
    auto* next = static_cast<std::uint8_t*>(into);
    if (offset + count <= head_.size()) {
        std::copy_n(head_.data() + offset, count, next);
        return;
    }
    while (count > 0) {
        const auto got = untilDone(
            [&] { return ::pread(descriptor_, next, count, static_cast<off_t>(start_ + offset)); });
        if (got < 0) {
            failSystemCall(name_, "read", errno);
        }
        // A writer sets the time before the bytes, so what passes this is of the old version.
        const FileStatus now = statusOfOpen(descriptor_, name_);
        if (got == 0 || now.modifiedNanoseconds != opened_.modifiedNanoseconds) {
            throw FileError(name_,
                            fmt::format("the file was {} while being read; try again",
                                        now.bytes < opened_.bytes ? "truncated" : "changed"));
        }
        next += got;
        offset += static_cast<std::size_t>(got);
        count -= static_cast<std::size_t>(got);
    }
}

Buffer InputFile::takeAll() {
    if (size_ == head_.size()) {
        return std::move(head_);
    }
    Buffer all(size_);
    read(0, all.size(), all.data());
    close();
    return all;
}

InputFile InputFile::part(std::string name, std::uint64_t offset, std::uint64_t size) const {
    const bool inMemory = descriptor_ < 0 || size <= headBytes;
    Buffer head(inMemory ? std::min(size, size_) : headBytes);
    read(offset, head.size(), head.data());
    InputFile part(std::move(name), std::move(head));
    if (!inMemory) {
        part.descriptor_ = ::fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
        if (part.descriptor_ < 0) {
            failSystemCall(name_, "read", errno);
        }
        part.size_ = size;
        part.start_ = start_ + offset;
        part.opened_ = opened_;
    }
    return part;
}

void FileWindow::moveTo(std::uint64_t offset, std::size_t size) {
    if (size > block_.size()) {
        block_ = Buffer(size);
    }
    const std::uint64_t left = file_.size() - std::min(offset, file_.size());
    const std::size_t count = std::clamp<std::uint64_t>(left, size, block_.size());
    start_ = end_ = offset;
    file_.read(offset, count, block_.data());
    end_ += count;
}

std::string readFile(const std::string& path) {
    return readFile(InputFile(path));
}

std::string readFile(const InputFile& file) {
    try {
        std::string content(file.size(), '\0');
        file.read(0, content.size(), content.data());
        return content;
    } catch (const std::bad_alloc&) {
        failSystemCall(file.name(), "read", ENOMEM);
    }
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)), targetPath_(followLinks(path_)) {
    if (filePolicy().protectInputs) {
        refuseIfRead(path_);
    }
    const int inherited = descriptorNamed(targetPath_);
    descriptor_ = inherited >= 0 ? ::fcntl(inherited, F_DUPFD_CLOEXEC, 0) : create();
    if (descriptor_ < 0) {
        failSystemCall(path_, "write", errno);
    }
}

int AtomicFile::create() {
    struct stat old {};
    replacing_ = ::stat(targetPath_.c_str(), &old) == 0;
    if (replacing_ ? ::access(targetPath_.c_str(), W_OK) != 0 : errno != ENOENT) {
        return -1;
    }
    if (replacing_ && !S_ISREG(old.st_mode)) {
        return ::open(targetPath_.c_str(), O_WRONLY | O_CLOEXEC);
    }
    const mode_t mode = replacing_ ? old.st_mode & 0777 : 0666;
    int descriptor = -1;
    do {
        temporaryPath_ = temporaryBeside(targetPath_);
        descriptor = ::open(temporaryPath_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor >= 0 && replacing_) {
        // Only a privileged user can keep another's ownership, and some disks have no modes.
        [[maybe_unused]] const int kept = ::fchown(descriptor, old.st_uid, old.st_gid);
        ::fchmod(descriptor, mode);
    }
    return descriptor;
}

AtomicFile::~AtomicFile() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
    if (!temporaryPath_.empty()) {
        ::unlink(temporaryPath_.c_str());
    }
}

void AtomicFile::write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const auto done =
            untilDone([&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
        if (done < 0) {
            failSystemCall(path_, "write", errno);
        }
        bytes = bytes.subspan(static_cast<std::size_t>(done));
    }
}

void AtomicFile::writeAt(std::uint64_t offset, std::span<const std::byte> bytes) {
    if (::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) {
        failSystemCall(path_, "write", errno);
    }
    write(bytes);
}

bool AtomicFile::sameAsTarget() const {
    using Bytes = std::istreambuf_iterator<char>;
    std::ifstream fresh(temporaryPath_, std::ios::binary);
    std::ifstream old(targetPath_, std::ios::binary);
    return fresh && old && std::equal(Bytes(fresh), Bytes(), Bytes(old), Bytes());
}

void AtomicFile::commit() {
    const bool renaming = !temporaryPath_.empty();
    // It may have been read since this began.
    if (replacing_ && filePolicy().protectInputs) {
        refuseIfRead(path_);
    }
    if (renaming && replacing_ && filePolicy().keepIdentical && sameAsTarget()) {
        noteWritten(path_, fileStatus(targetPath_));
        return;
    }
    // Waiting for the disk is slow, and only matters where a power cut could lose an older file.
    if ((renaming && replacing_ && ::fsync(descriptor_) != 0 && errno != EINVAL) ||
        ::close(std::exchange(descriptor_, -1)) != 0 ||
        (renaming && ::rename(temporaryPath_.c_str(), targetPath_.c_str()) != 0)) {
        failSystemCall(path_, "write", errno);
    }
    if (renaming) {
        temporaryPath_.clear();
        noteWritten(path_, fileStatus(targetPath_));
    }
}

void writeFile(const std::string& path, std::string_view content) {
    AtomicFile file(path);
    file.write(std::as_bytes(std::span(content)));
    file.commit();
}

} // namespace txs::io
