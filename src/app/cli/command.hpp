#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"

namespace txs::cli {

inline constexpr int exitDone = 0;
inline constexpr int exitFailed = 1;
inline constexpr int exitWrongUsage = 2;
inline constexpr std::string_view exitStatuses =
    "0 done, 1 an input, an output or a check failed, 2 wrong usage.";

struct Option {
    /// Such as "--output".
    std::string_view name{};
    /// What the help calls its value. Empty for a switch.
    std::string_view value{};
    std::string help{};
    /// Such as "-o".
    std::string_view alias{};
    bool repeats = false;
    /// What the shell's completion offers as its value. With none, it offers files.
    std::vector<std::string> choices{};

    /// Such as "-o, --output FILE".
    [[nodiscard]] std::string form() const;
};

using Options = std::vector<Option>;

Options joined(Options first, const Options& second);
Options without(Options options, std::initializer_list<std::string_view> names);

Option offering(std::vector<std::string> choices, Option option);
/// Those that stand in place of a command.
Options generalOptions();

/// Declared once. Parsing, the help, the man page and the completion all come from it.
struct Command {
    std::string_view name{};
    std::string_view summary{};
    /// What follows the name in the usage line.
    std::string_view usage{};
    std::string_view details{};
    std::string_view example{};
    /// Groups, each a paragraph of the help.
    std::vector<Options> options{};
    std::size_t mostOperands = static_cast<std::size_t>(-1);
    /// Returns the exit status.
    int (*run)(const Arguments&) = nullptr;

    [[nodiscard]] Options allOptions() const;
    [[nodiscard]] std::string synopsis() const;
    [[nodiscard]] std::string description() const;
};

Command viewCommand();
Command sumCommand();
Command measureCommand();
Command filterCommand();
Command fillCommand();
Command maskCommand();
Command runCommand();
Command summaryCommand();
Command projectionCommand();
Command profileCommand();
Command figureCommand();
Command compareCommand();
Command overlapCommand();
Command regionsCommand();
Command devicesCommand();
Command filtersCommand();
Command findersCommand();
Command columnsCommand();
Command checkCommand();
Command benchCommand();

/// `words` follow the command's name. Throws UsageError.
Arguments parseArguments(const Command& command, std::span<const std::string> words);

std::string commandHelp(const Command& command);
std::string overallHelp(std::span<const Command> commands);
std::string manPage(std::span<const Command> commands);
/// The first command is the one that needs no name.
std::string bashCompletion(std::span<const Command> commands);

} // namespace txs::cli
