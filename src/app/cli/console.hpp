#pragma once

#include <string_view>

namespace txs::cli {

/// The reader has gone, as `head` does. The command ends quietly.
struct ClosedPipe {};

/// To standard output, unbuffered. Throws ClosedPipe or FileError.
void print(std::string_view text);

/// One line on standard error, from any thread. Control characters are shown as escapes.
void report(std::string_view message);

/// Lines of our own on standard error, as they are.
void printDiagnostics(std::string_view text);

/// Replaces the line that shows progress on a terminal. Other output clears it first.
void showStatus(std::string_view line);
void clearStatus();

} // namespace txs::cli
