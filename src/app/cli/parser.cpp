#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "io/file_ledger.hpp"

namespace txs::cli {
namespace {

void declare(CLI::App& parser, const Option& option) {
    const std::string names = option.alias.empty()
                                  ? std::string(option.name)
                                  : fmt::format("{},{}", option.alias, option.name);
    if (option.value.empty()) {
        parser.add_flag(names)->disable_flag_override();
    } else {
        parser.add_option(names)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
}

void collect(const CLI::App& parser, const Option& option, Arguments& into) {
    const std::vector<std::string>& values = parser.get_option(std::string(option.name))->results();
    if (values.empty()) {
        return;
    }
    if (values.size() > 1 && !option.repeats && !option.value.empty()) {
        throw UsageError(fmt::format("{} is given more than once", option.name));
    }
    if (std::find(values.begin(), values.end(), "") != values.end()) {
        throw UsageError(fmt::format("{} needs a value", option.name));
    }
    into.options.emplace(option.name, values);
}

} // namespace

Arguments parseArguments(const Command& command, std::span<const std::string> words) {
    // Operands are taken as extras, because CLI11 would split a path such as "[a,b]".
    CLI::App parser;
    parser.set_help_flag();
    parser.allow_extras();
    const Options options = command.allOptions();
    for (const Option& option : options) {
        declare(parser, option);
    }
    const auto dashes = std::find(words.begin(), words.end(), "--");
    std::vector<std::string> reversed(std::make_reverse_iterator(dashes), words.rend());
    try {
        parser.parse(reversed);
    } catch (const CLI::ParseError& error) {
        // An option takes whatever word follows it, so only the last word can lack its value.
        const std::string& last = *std::prev(dashes);
        const auto lacking = std::find_if(options.begin(), options.end(), [&](const Option& one) {
            return !one.value.empty() && !last.empty() && (last == one.name || last == one.alias);
        });
        throw UsageError(lacking == options.end() ? error.what()
                                                  : fmt::format("{} needs a value", lacking->name));
    }

    Arguments arguments{{}, parser.remaining()};
    for (const std::string& operand : arguments.operands) {
        if (operand.starts_with('-') && operand != "-") {
            throw UsageError(fmt::format("{} has no option '{}'", command.name, operand));
        }
    }
    for (auto word = dashes; word != words.end() && ++word != words.end();) {
        const bool file = *word == "-" && io::fileStatus(*word).kind != io::FileKind::Missing;
        arguments.operands.push_back(file ? "./-" : *word);
    }
    if (arguments.operands.size() > command.mostOperands) {
        throw UsageError(
            fmt::format("'{}' is one argument too many", arguments.operands[command.mostOperands]));
    }
    for (const Option& option : options) {
        collect(parser, option, arguments);
    }
    return arguments;
}

} // namespace txs::cli
