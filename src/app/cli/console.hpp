#pragma once

#include <string>
#include <string_view>

namespace txs::cli {

/// The reader has gone, as `head` does. The command ends quietly.
struct ClosedPipe {};

/// With escapes in place of the control characters that a name could steer a terminal by.
std::string forTerminal(std::string_view text);

/// To standard output, unbuffered, and made safe if that is a terminal.
/// Throws ClosedPipe or FileError.
void print(std::string_view text);

/// One line on standard error, from any thread. Control characters are shown as escapes.
void report(std::string_view message);
/// For a line of "file: cause". A million inputs may share a cause, so only the first few are
/// named.
void reportNotice(const std::string& line);

/// Lines of our own on standard error.
void printDiagnostics(std::string_view text);

/// Replaces the line that shows progress on a terminal. Other output clears it first.
void showStatus(std::string_view line);
void clearStatus();

} // namespace txs::cli
