#include <fmt/format.h>

#include "cli/command.hpp"

namespace txs::cli {

std::string bashCompletion(std::span<const Command> commands) {
    std::vector<std::string_view> names;
    std::string flagCases;
    std::string valueCases;
    for (const Command& command : commands) {
        names.push_back(command.name);
        std::vector<std::string_view> flags{"--help"};
        for (const Option& option : command.allOptions()) {
            flags.push_back(option.name);
            for (const std::string_view flag : {option.name, option.alias}) {
                if (!flag.empty() && !option.choices.empty()) {
                    valueCases += fmt::format("    '{} {}') choices='{}' ;;\n", command.name, flag,
                                              fmt::join(option.choices, " "));
                }
            }
        }
        flagCases += fmt::format("    {}) flags='{}' ;;\n", command.name, fmt::join(flags, " "));
    }
    std::vector<std::string_view> general;
    for (const Option& option : generalOptions()) {
        general.push_back(option.name);
    }
    return fmt::format(R"(# shellcheck shell=bash
# Bash completion for texelscope, as `texelscope --completion` prints it.

_texelscope() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} commands='{0}'
    local flags choices=''
    [[ " $commands " == *" $command "* ]] || command={1}
    case $command in
{2}    esac
    case "$command ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{3}    *)
        if [[ $word == -* ]]; then
            choices=$flags
            ((COMP_CWORD > 1)) || choices="{4} ${{flags#--help }}"
        elif ((COMP_CWORD == 1)); then
            choices=$commands
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}}

# With no match, readline completes file names.
complete -o default -F _texelscope texelscope
)",
                       fmt::join(names, " "), names.front(), flagCases, valueCases,
                       fmt::join(general, " "));
}

} // namespace txs::cli
