#include "dialects/group_size.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

namespace txs::dialects {
namespace {

struct GroupSide {
    /// What `local_size_x =` is followed by. Empty if there is none.
    Token written{};
    /// The number, there or where that name is defined. Empty if it is anything else.
    std::string_view number{};
    int value = 1;
};

GroupSide groupSide(const Tokens& tokens, std::string_view qualifier) {
    const auto valueAfter = [&](std::string_view name) {
        for (std::size_t index = 0; index < tokens.code().size(); ++index) {
            if (tokens.at(index) == name && tokens.at(index + 1) == "=") {
                const bool alone = isOneOf(tokens.at(index + 3).text, {",", ")", ";"});
                return tokens.at(alone ? index + 2 : index + 1);
            }
        }
        return Token{};
    };
    GroupSide side{valueAfter(qualifier)};
    std::string_view text =
        side.written.isWord() ? valueAfter(side.written.text).text : side.written.text;
    for (const Directive& directive : tokens.directives()) {
        if (directive.live && directive.name == "define" &&
            side.written == leadingWord(directive.rest)) {
            text = trimmed(directive.rest.substr(side.written.text.size()));
        }
    }
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), side.value);
    const std::string_view suffix(end, text.data() + text.size());
    if (problem == std::errc{} && side.value > 0 && !text.starts_with('0') &&
        isOneOf(suffix, {"", "u", "U"})) {
        side.number = text;
    }
    return side;
}

} // namespace

void freeGroupSize(Tokens& tokens, ShaderCode& code) {
    const GroupSide x = groupSide(tokens, "local_size_x");
    const GroupSide y = groupSide(tokens, "local_size_y");
    const bool hasY = tokens.count("local_size_y") > 0;
    if (x.number.empty() || (hasY && y.number.empty())) {
        return;
    }
    // Whatever depends on the size must then be written in terms of it.
    const bool named = x.written.isWord() && hasY && y.written.isWord();
    if (tokens.hasAny(
            {"shared", "gl_LocalInvocationID", "gl_LocalInvocationIndex", "gl_WorkGroupID"}) &&
        !named && tokens.count("gl_WorkGroupSize") == 0) {
        return;
    }
    const auto replace = [&](std::string_view number, std::string_view name) {
        const bool isUnsigned = number.ends_with('u') || number.ends_with('U');
        tokens.replace(number, isUnsigned ? fmt::format("uint({})", name) : std::string(name));
    };
    code.group = {x.value, y.value};
    code.freedom = x.number.data() == y.number.data() ? GroupFreedom::Square : GroupFreedom::Any;
    replace(x.number, "txsGroupX");
    if (!hasY) {
        tokens.insertAfter(x.written, ", local_size_y = txsGroupY");
    } else if (code.freedom == GroupFreedom::Any) {
        replace(y.number, "txsGroupY");
    }
}

} // namespace txs::dialects
