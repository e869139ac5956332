#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/job/options.hpp"

namespace txs::engine {
namespace {

/// What stands in for advice that names a flag of one command, or one that reads otherwise.
struct Rewording {
    std::string_view command;
    std::string_view library;
    std::string_view viewer;
};

constexpr auto rewordings = std::to_array<Rewording>(
    {{", in the name or with --ext", "", ""},
     {"name one with --like", "name one as `image`", "open one first"},
     {"name an image with --like", "name one as `image`", "open one first"},
     {"name the image with --like", "give its shape", "open the image first"},
     {"give it as --regions", "read it as regions", "import it as regions"},
     {"add --regions", "give some", "draw or import some"},
     {"--no-orient", "`orient=False`", "“Ignore the orientation” (see File › Reading options)"},
     {", or add --include '*.tar', '*.mp4' or the like", ", or add `include`", ""},
     {", or name its files with --include", ", or name its files with `include`", ""},
     {"give --include", "give `include`", "open by name those like"},
     {"--include", "`include`", "--include"},
     {"--exclude", "`exclude`", "--exclude"},
     {"--keep-pixels", "`keep_pixels`", "texelscope regions --keep-pixels"}});

std::string_view placeInViewer(const OptionField& field) {
    if (field.flag == "--pixel-size" || field.flag == "--positions") {
        return "the Measure menu";
    }
    return field.flag == "--mask"                ? "the File menu"
           : field.group == OptionGroup::Device  ? "Filters"
           : field.group == OptionGroup::Columns ? "Regions"
           : field.group == OptionGroup::Traces  ? "the plot"
                                                 : "File › Reading options";
}

/// The word that `rest` starts with, after a space, if the option takes that as its value.
std::string_view valueAfter(const OptionField& field, std::string_view rest) {
    if (field.choices.empty() || !rest.starts_with(' ')) {
        return {};
    }
    const std::string_view word = rest.substr(1, rest.find_first_of(" ,;)", 1) - 1);
    try {
        OptionTexts given;
        given.set(field.flag, std::string(word));
        parseOptions(given);
        return word;
    } catch (const Error&) {
        return {};
    }
}

} // namespace

std::string inWordsOf(Face face, std::string_view message) {
    if (message.find("--") == std::string_view::npos) {
        return std::string(message);
    }
    std::string text;
    std::string_view place;
    // Users' own text is in quotes, or is part of a path.
    bool quoted = false;
    for (std::string_view rest = message; !rest.empty();) {
        const bool startsWord = text.empty() || text.back() == ' ' || text.back() == '(';
        const auto* const phrase = std::ranges::find_if(
            rewordings, [&](const Rewording& one) { return rest.starts_with(one.command); });
        const std::string_view word = rest.substr(0, rest.find_first_of(" ,;)"));
        const OptionField* field =
            !quoted && startsWord && word.starts_with("--") ? findOption(word) : nullptr;
        if (!quoted && phrase != rewordings.end() && (startsWord || rest.front() == ',')) {
            text += face == Face::Library ? phrase->library : phrase->viewer;
            rest.remove_prefix(phrase->command.size());
        } else if (field != nullptr && face == Face::Library) {
            rest.remove_prefix(word.size());
            const std::string_view value = valueAfter(*field, rest);
            rest.remove_prefix(value.empty() ? 0 : value.size() + 1);
            text += fmt::format("`{}{}{}`", field->keyword(), value.empty() ? "" : "=", value);
        } else if (field != nullptr && !field->label.empty()) {
            rest.remove_prefix(word.size());
            text += fmt::format("“{}”", field->label);
            place = placeInViewer(*field);
        } else {
            if (rest.front() == '\'' || rest.front() == '"') {
                quoted = !quoted && startsWord;
            }
            text += rest.front();
            rest.remove_prefix(1);
        }
    }
    return place.empty() ? text : fmt::format("{} (see {})", text, place);
}

} // namespace txs::engine
