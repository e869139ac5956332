#include "cli/command.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace txs::cli {

std::string Option::form() const {
    return fmt::format("{}{}{}{}{}", alias, alias.empty() ? "" : ", ", name,
                       value.empty() ? "" : " ", value);
}

Option offering(std::vector<std::string> choices, Option option) {
    option.choices = std::move(choices);
    return option;
}

Options joined(Options first, const Options& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Options without(Options options, std::initializer_list<std::string_view> names) {
    std::erase_if(options, [&](const Option& option) {
        return std::find(names.begin(), names.end(), option.name) != names.end();
    });
    return options;
}

Options generalOptions() {
    return {{"--help", "", "Show this, or a command's options after its name", "-h"},
            {"--version", "", "Show the version"},
            {"--man", "", "Print the man page"},
            {"--completion", "", "Print the completion for Bash"}};
}

Options Command::allOptions() const {
    Options all;
    for (const Options& group : options) {
        all.insert(all.end(), group.begin(), group.end());
    }
    return all;
}

std::string Command::synopsis() const {
    return fmt::format("texelscope {}{}{}", name, usage.empty() ? "" : " ", usage);
}

std::string Command::description() const {
    return fmt::format("{}. {}", summary, details);
}

} // namespace txs::cli
