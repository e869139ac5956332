#include "cli/posix_process.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/error.hpp"
#include "engine/inputs/posix_files.hpp"

namespace txs::cli {
namespace {

std::atomic<int> caughtSignal{0};

std::error_code lastError() {
    return {errno, std::generic_category()};
}

} // namespace

std::error_code writeAll(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = ::write(descriptor, text.data(), text.size());
        if (written >= 0) {
            text.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno == EAGAIN) {
            pollfd full{descriptor, POLLOUT, 0};
            ::poll(&full, 1, -1);
        } else if (errno != EINTR) {
            return lastError();
        }
    }
    return {};
}

bool isTerminal(int descriptor) {
    return ::isatty(descriptor) == 1;
}

std::size_t terminalColumns(int descriptor) {
    winsize size{};
    return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void ignoreWriteSignals() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

void catchInterrupts() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        ::sigaction(number, nullptr, &action);
        if (action.sa_handler != SIG_IGN) {
            action.sa_handler = [](int caught) { caughtSignal = caught; };
            action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
            ::sigaction(number, &action, nullptr);
        }
    }
}

bool interrupted() {
    return caughtSignal != 0;
}

void exitIfInterrupted() {
    if (interrupted()) {
        std::raise(caughtSignal);
    }
}

OpenFile::OpenFile(std::string path) : path_(std::move(path)) {
    regular_ = engine::fileStatus(path_).kind != engine::FileKind::Other;
    descriptor_ = ::open(path_.c_str(), (regular_ ? O_RDWR | O_CREAT : O_WRONLY) | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
        throw FileError(path_,
                        "cannot write: " + lastError().message() + "; choose another output");
    }
    if (regular_ && ::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        ::close(descriptor_);
        throw FileError(path_, "another run is writing it; wait, or choose another output");
    }
}

OpenFile::~OpenFile() {
    ::close(descriptor_);
}

std::string OpenFile::read(std::uint64_t offset, std::size_t count) const {
    std::string text(count, '\0');
    const ssize_t got = ::pread(descriptor_, text.data(), count, static_cast<off_t>(offset));
    if (got < 0) {
        throw FileError(path_, "cannot read: " + lastError().message());
    }
    text.resize(static_cast<std::size_t>(got));
    return text;
}

std::error_code OpenFile::write(std::uint64_t offset, std::string_view text) const {
    if (regular_ && ::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) {
        return lastError();
    }
    return writeAll(descriptor_, text);
}

std::error_code OpenFile::truncate(std::uint64_t bytes) const {
    return regular_ && ::ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0 ? lastError()
                                                                                : std::error_code();
}

} // namespace txs::cli
