#include <algorithm>

#include <fmt/core.h>

#include "cli/command.hpp"

namespace txs::cli {
namespace {

/// One line of text that roff shows as it is.
std::string roffLine(std::string_view text) {
    std::string line = "\\&";
    for (const char letter : text) {
        line += letter == '-'    ? "\\-"
                : letter == '\\' ? "\\e"
                : letter == '\'' ? "\\(aq"
                                 : std::string(1, letter);
    }
    return line + '\n';
}

std::string optionEntry(const Option& option) {
    return ".TP\n.B " + roffLine(option.form()) + roffLine(option.help);
}

/// Several commands declare it, and every one in the same words.
bool isShared(const Option& option, std::span<const Command> commands) {
    int takers = 0;
    for (const Command& command : commands) {
        for (const Option& other : command.allOptions()) {
            if (other.name == option.name && other.help != option.help) {
                return false;
            }
            takers += other.name == option.name ? 1 : 0;
        }
    }
    return takers > 1;
}

/// Adds the shared options that it is the first to take to `shared`.
std::string commandEntry(const Command& command, std::span<const Command> commands,
                         Options& shared) {
    std::string text = fmt::format(".SS {}\n", command.name) + roffLine(command.synopsis()) +
                       ".PP\n" + roffLine(command.description());
    std::string others;
    for (const Option& option : command.allOptions()) {
        if (!isShared(option, commands)) {
            text += optionEntry(option);
            continue;
        }
        others.append(others.empty() ? "" : ", ").append(option.name);
        if (std::none_of(shared.begin(), shared.end(),
                         [&](const Option& known) { return known.name == option.name; })) {
            shared.push_back(option);
        }
    }
    if (!others.empty()) {
        text += ".PP\n" + roffLine(fmt::format("Shared options: {}.", others));
    }
    return text + ".PP\nExample:\n.RS\n.nf\n" + roffLine(command.example) + ".fi\n.RE\n";
}

} // namespace

std::string manPage(std::span<const Command> commands) {
    std::string text = R"(.TH TEXELSCOPE 1 "" "texelscope" "User Commands"
.nh
.ad l
.SH NAME
texelscope \- view, filter, mask and measure images on the GPU or the CPU
.SH SYNOPSIS
texelscope [view] [INPUT...]
.br
texelscope COMMAND [ARGUMENT...]
.SH DESCRIPTION
An INPUT is an image, a stack, a video, an archive or a folder.
A folder is read recursively in natural order, without its hidden files.
Only the viewer needs a display.
No command writes over a file that it reads.
.SH GENERAL OPTIONS
)";
    for (const Option& option : generalOptions()) {
        text += optionEntry(option);
    }
    text += ".SH COMMANDS\n";
    Options shared;
    for (const Command& command : commands) {
        text += commandEntry(command, commands, shared);
    }
    text += ".SH SHARED OPTIONS\n";
    for (const Option& option : shared) {
        text += optionEntry(option);
    }
    return text + ".SH EXIT STATUS\n" + roffLine(exitStatuses);
}

} // namespace txs::cli
