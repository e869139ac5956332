#include <fmt/core.h>

#include "cli/command.hpp"

namespace txs::cli {
namespace {

constexpr std::size_t helpWidth = 80;

/// Lines that start at column `indent`, but for the first, which the caller has indented.
std::string wrapped(std::string_view text, std::size_t indent) {
    std::string lines;
    while (text.size() > helpWidth - indent) {
        const std::size_t space = text.rfind(' ', helpWidth - indent);
        if (space == std::string_view::npos) {
            break;
        }
        lines.append(text.substr(0, space)).append("\n").append(indent, ' ');
        text.remove_prefix(space + 1);
    }
    return lines.append(text).append("\n");
}

std::string optionHelp(const Option& option) {
    const std::string form = fmt::format(
        "{}{}{} {}", option.alias, option.alias.empty() ? "" : ", ", option.name, option.value);
    return fmt::format("  {:<22}{}", form, wrapped(option.help, 24));
}

} // namespace

std::string commandHelp(const Command& command) {
    std::string text = fmt::format("Usage: texelscope {}{}{}\n\n", command.name,
                                   command.usage.empty() ? "" : " ", command.usage);
    text += wrapped(fmt::format("{}. {}", command.summary, command.details), 0);
    for (const Options& group : command.options) {
        text += '\n';
        for (const Option& option : group) {
            text += optionHelp(option);
        }
    }
    return text + fmt::format("\nExample:\n  {}\n", command.example);
}

std::string overallHelp(std::span<const Command> commands) {
    std::string text = "texelscope views, filters, masks and measures images, on the GPU or the "
                       "CPU.\n\n"
                       "Usage: texelscope [view] [INPUT...]\n"
                       "       texelscope COMMAND [ARGUMENT...]\n\n";
    for (const Command& command : commands) {
        text += fmt::format("  {:<12}{}", command.name, wrapped(command.summary, 14));
    }
    return text + "\n"
                  "  -h, --help  Show this, or a command's options after its name\n"
                  "  --version   Show the version\n\n"
                  "Example:\n"
                  "  texelscope measure frames --regions zones.json -o table.csv\n\n"
                  "Exit status: 0 done, 1 an input or output failed, 2 wrong usage.\n";
}

} // namespace txs::cli
