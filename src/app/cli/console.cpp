#include "cli/console.hpp"

#include <mutex>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "cli/posix_process.hpp"
#include "core/error.hpp"

namespace txs::cli {
namespace {

std::mutex consoleMutex;
bool statusShown = false;

void writeDiagnostics(std::string_view text, bool isStatus) {
    const std::lock_guard lock(consoleMutex);
    std::string line = std::exchange(statusShown, isStatus) ? "\r\033[K" : "";
    // There is nowhere left to report that reporting failed.
    static_cast<void>(writeAll(standardError, line.append(text)));
}

std::string escapeControls(std::string_view text) {
    std::string line;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto letter = static_cast<unsigned char>(text[at]);
        const auto next = static_cast<unsigned char>(at + 1 < text.size() ? text[at + 1] : 0);
        if (letter == '\n' || letter == '\r' || letter == '\t') {
            line += letter == '\n' ? "\\n" : letter == '\r' ? "\\r" : "\\t";
        } else if (letter < 0x20 || letter == 0x7F) {
            line += fmt::format("\\x{:02x}", letter);
        } else if (letter == 0xC2 && next >= 0x80 && next < 0xA0) {
            line += fmt::format("\\u{:04x}", next);
            ++at;
        } else {
            line += text[at];
        }
    }
    return line;
}

} // namespace

void print(std::string_view text) {
    static const bool sharesTerminal = isTerminal(standardOutput);
    if (sharesTerminal) {
        clearStatus();
    }
    const std::error_code error = writeAll(standardOutput, text);
    if (error == std::errc::broken_pipe) {
        throw ClosedPipe{};
    }
    if (error) {
        throw FileError("standard output",
                        fmt::format("cannot write: {}; send it elsewhere", error.message()));
    }
}

void report(std::string_view message) {
    writeDiagnostics(fmt::format("texelscope: {}\n", escapeControls(message)), false);
}

void printDiagnostics(std::string_view text) {
    writeDiagnostics(text, false);
}

void showStatus(std::string_view line) {
    // A line that wraps could not be cleared.
    writeDiagnostics(line.substr(0, terminalColumns(standardError) - 1), true);
}

void clearStatus() {
    writeDiagnostics({}, false);
}

} // namespace txs::cli
