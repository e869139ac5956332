#include <algorithm>

#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/posix_process.hpp"
#include "core/error.hpp"
#include "core/timeline.hpp"
#include "engine/batch/batch.hpp"
#include "engine/inputs/posix_files.hpp"

namespace txs::cli {
namespace {

const Command* findCommand(std::span<const Command> commands, std::string_view name) {
    const auto found = std::find_if(commands.begin(), commands.end(),
                                    [&](const Command& command) { return command.name == name; });
    return found == commands.end() ? nullptr : &*found;
}

bool asks(std::span<const std::string> words, std::string_view option) {
    const auto end = std::find(words.begin(), words.end(), "--");
    return std::find(words.begin(), end, option) != end;
}

/// With no command the operands are the viewer's, but a bare word is more likely a slip.
void refuseStrayWords(std::span<const Command> commands, std::span<const std::string> words) {
    for (const std::string& word : words) {
        const bool bare = word.find_first_of("./") == std::string::npos && !word.starts_with('-');
        if (!bare || engine::fileStatus(word).kind != engine::FileKind::Missing) {
            continue;
        }
        if (findCommand(commands, word)) {
            throw UsageError(fmt::format("the command goes first: texelscope {} ...", word));
        }
        if (&word == words.data()) {
            throw UsageError(fmt::format("'{}' is neither a command nor a file", word));
        }
    }
}

int dispatch(std::span<const std::string> words) {
    const std::vector<Command> commands{
        viewCommand(),    sumCommand(),     measureCommand(), summaryCommand(), projectionCommand(),
        profileCommand(), figureCommand(),  compareCommand(), overlapCommand(), filterCommand(),
        fillCommand(),    maskCommand(),    runCommand(),     regionsCommand(), devicesCommand(),
        filtersCommand(), findersCommand(), columnsCommand(), checkCommand(),   benchCommand()};
    const bool helpWord = !words.empty() && words[0] == "help";
    words = words.subspan(helpWord ? 1 : 0);
    const Command* named = words.empty() ? nullptr : findCommand(commands, words[0]);
    if (helpWord || asks(words, "--help") || asks(words, "-h")) {
        print(named ? commandHelp(*named) : overallHelp(commands));
        return exitDone;
    }
    if (asks(words, "--version")) {
        print("texelscope " TEXELSCOPE_VERSION "\n");
        return exitDone;
    }
    if (words.size() == 1 && (words[0] == "--man" || words[0] == "--completion")) {
        print(words[0] == "--man" ? manPage(commands) : bashCompletion(commands));
        return exitDone;
    }
    try {
        if (!named) {
            refuseStrayWords(commands, words);
        }
        const Command& command = named ? *named : commands.front();
        // The viewer saves files that it has read, so it guards each export itself.
        io::filePolicy().protectInputs = &command != &commands.front();
        return command.run(parseArguments(command, words.subspan(named ? 1 : 0)));
    } catch (const UsageError& error) {
        report(fmt::format("{} (see texelscope {}{}--help)", error.what(), named ? named->name : "",
                           named ? " " : ""));
        return exitWrongUsage;
    }
}

int runProgram(int count, char** words) noexcept {
    try {
        nowSeconds(); // Starts the clock.
        ignoreWriteSignals();
        return dispatch(std::vector<std::string>(words + std::min(count, 1), words + count));
    } catch (const ClosedPipe&) {
        return exitDone;
    } catch (const std::exception&) {
        report(engine::describeFailure());
    }
    return exitFailed;
}

} // namespace
} // namespace txs::cli

int main(int argc, char** argv) {
    const int status = txs::cli::runProgram(argc, argv);
    txs::cli::exitIfInterrupted();
    return status;
}
