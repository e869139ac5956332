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

struct Option {
    /// Such as "--output".
    std::string_view name{};
    /// What the help calls its value. Empty for a switch.
    std::string_view value{};
    std::string help{};
    /// Such as "-o".
    std::string_view alias{};
    bool repeats = false;
};

using Options = std::vector<Option>;

/// Declared once. Parsing and the help text both come from it.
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
Command regionsCommand();
Command devicesCommand();
Command filtersCommand();
Command columnsCommand();
Command checkCommand();
Command benchCommand();

/// `words` follow the command's name. Throws UsageError.
Arguments parseArguments(const Command& command, std::span<const std::string> words);

std::string commandHelp(const Command& command);
std::string overallHelp(std::span<const Command> commands);

} // namespace txs::cli
