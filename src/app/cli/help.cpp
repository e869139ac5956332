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

std::string optionHelp(const Option& option, std::size_t indent = 24) {
    const std::string form = "  " + option.form();
    const std::string gap = form.size() < indent ? std::string(indent - form.size(), ' ')
                                                 : '\n' + std::string(indent, ' ');
    return form + gap + wrapped(option.help, indent);
}

} // namespace

std::string commandHelp(const Command& command) {
    std::string text =
        fmt::format("Usage: {}\n\n{}", command.synopsis(), wrapped(command.description(), 0));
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
        text += fmt::format("  {:<14}{}", command.name, wrapped(command.summary, 16));
    }
    text += '\n';
    for (const Option& option : generalOptions()) {
        text += optionHelp(option, 16);
    }
    return text + fmt::format("\nExample:\n"
                              "  texelscope measure frames --regions zones.json -o table.csv\n\n"
                              "Exit status: {}\n",
                              exitStatuses);
}

} // namespace txs::cli
