#include "cli/console.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "cli/posix_process.hpp"
#include "core/error.hpp"
#include "io/text.hpp"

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

/// With `keepLines`, line breaks and tabs stay as they are.
std::string escapeControls(std::string_view text, bool keepLines) {
    std::string shown;
    while (!text.empty()) {
        const auto letter = static_cast<unsigned char>(text[0]);
        const std::size_t length = letter < 0x80 ? 1 : io::utf8Length(text);
        if (keepLines && (letter == '\n' || letter == '\t')) {
            shown += text[0];
        } else if (letter == '\n' || letter == '\r' || letter == '\t') {
            shown += letter == '\n' ? "\\n" : letter == '\r' ? "\\r" : "\\t";
        } else if (letter < 0x20 || letter == 0x7F || (length == 0 && letter < 0xA0)) {
            shown += fmt::format("\\x{:02x}", letter);
        } else if (letter == 0xC2 && length == 2 && static_cast<unsigned char>(text[1]) < 0xA0) {
            shown += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[1]));
        } else {
            shown += text.substr(0, std::max<std::size_t>(length, 1));
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return shown;
}

} // namespace

std::string forTerminal(std::string_view text) {
    return escapeControls(text, true);
}

void print(std::string_view text) {
    static const bool sharesTerminal = isTerminal(standardOutput);
    if (sharesTerminal) {
        clearStatus();
    }
    const std::error_code error = sharesTerminal ? writeAll(standardOutput, forTerminal(text))
                                                 : writeAll(standardOutput, text);
    if (error == std::errc::broken_pipe) {
        throw ClosedPipe{};
    }
    if (error) {
        throw FileError("standard output",
                        fmt::format("cannot write: {}; send it elsewhere", error.message()));
    }
}

void report(std::string_view message) {
    writeDiagnostics(fmt::format("texelscope: {}\n", escapeControls(message, false)), false);
}

void reportNotice(const std::string& line) {
    constexpr std::size_t mostNamed = 10;
    constexpr std::size_t mostCauses = 1000;
    static std::mutex mutex;
    static std::map<std::string, std::size_t> counts;
    const std::lock_guard lock(mutex);
    const std::string cause = line.substr(std::min(line.find(": "), line.size()));
    const std::size_t count =
        counts.size() < mostCauses || counts.contains(cause) ? ++counts[cause] : 1;
    if (count <= mostNamed) {
        report(line);
    } else if (count == mostNamed + 1) {
        report("further inputs, which are not named" + cause);
    }
}

void printDiagnostics(std::string_view text) {
    writeDiagnostics(forTerminal(text), false);
}

void showStatus(std::string_view line) {
    // A line that wraps could not be cleared.
    writeDiagnostics(line.substr(0, terminalColumns(standardError) - 1), true);
}

void clearStatus() {
    writeDiagnostics({}, false);
}

} // namespace txs::cli
