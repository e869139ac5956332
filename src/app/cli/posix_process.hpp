#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

namespace txs::cli {

inline constexpr int standardOutput = 1;
inline constexpr int standardError = 2;

[[nodiscard]] std::error_code writeAll(int descriptor, std::string_view text);
bool isTerminal(int descriptor);
std::size_t terminalColumns(int descriptor);

/// Makes a closed pipe and a file size limit errors of the write, so that cleaning up still runs.
void ignoreWriteSignals();

/// From here on, the first Ctrl+C, hang-up or `kill` only sets `interrupted`. A second one kills.
void catchInterrupts();
bool interrupted();
/// If there was such a signal, dies of it, so that the shell or scheduler sees it.
void exitIfInterrupted();

/// A file that is written in place, where an AtomicFile would leave nothing to resume.
class OpenFile {
public:
    /// Makes the file if need be, and keeps its content. Throws FileError, also if another
    /// texelscope is writing it.
    explicit OpenFile(std::string path);
    ~OpenFile();
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;

    /// Fewer bytes at the end of the file. Throws FileError.
    [[nodiscard]] std::string read(std::uint64_t offset, std::size_t count) const;
    /// A pipe or device ignores the offset.
    [[nodiscard]] std::error_code write(std::uint64_t offset, std::string_view text) const;
    [[nodiscard]] std::error_code truncate(std::uint64_t bytes) const;
    [[nodiscard]] bool isTerminal() const { return !regular_ && cli::isTerminal(descriptor_); }

private:
    std::string path_;
    int descriptor_ = -1;
    bool regular_ = true;
};

} // namespace txs::cli
