#pragma once

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/job/options.hpp"
#include "filters/catalogue.hpp"

// The kinds of field that the table of options is written with.
namespace txs::engine::fields {

using Given = const OptionTexts&;
using Flag = std::string_view;
using Spelling = std::vector<std::string>;
using Group = OptionGroup;
using Effect = OptionEffect;

inline Spelling spelledIf(bool given, std::string text = {}) {
    return given ? Spelling{std::move(text)} : Spelling{};
}

// Each of these completes a field whose value the lambda `Reach` finds in the options.

template <typename Reach> OptionField withSwitch(OptionField field, Reach /*reach*/) {
    field.read = [](Given, Flag, JobOptions& into) { Reach()(into) = true; };
    field.write = [](const JobOptions& from) { return spelledIf(Reach()(from)); };
    return field;
}

template <typename Reach> OptionField withText(OptionField field, Reach /*reach*/) {
    field.read = [](Given given, Flag flag, JobOptions& into) { Reach()(into) = given.text(flag); };
    field.write = [](const JobOptions& from) {
        return spelledIf(!Reach()(from).empty(), Reach()(from));
    };
    return field;
}

template <std::uint64_t Least, std::uint64_t Most, typename Reach>
OptionField withWhole(OptionField field, Reach /*reach*/) {
    field.read = [](Given given, Flag flag, JobOptions& into) {
        auto& number = Reach()(into);
        number = static_cast<std::decay_t<decltype(number)>>(given.whole(flag, 0, Least, Most));
    };
    field.write = [](const JobOptions& from) {
        const JobOptions defaults;
        return spelledIf(Reach()(from) != Reach()(defaults), std::to_string(Reach()(from)));
    };
    return field;
}

/// For an optional enumerator. The names are in its order.
template <const auto& Names, typename Reach>
OptionField withChoice(OptionField field, Reach /*reach*/) {
    field.choices.assign(Names.begin(), Names.end());
    field.read = [](Given given, Flag flag, JobOptions& into) {
        auto& choice = Reach()(into);
        choice = static_cast<std::decay_t<decltype(*choice)>>(
            given.choice(flag, {Names.begin(), Names.end()}).value_or(0));
    };
    field.write = [](const JobOptions& from) {
        const auto& choice = Reach()(from);
        return choice ? Spelling{Names.at(static_cast<std::size_t>(*choice))} : Spelling{};
    };
    return field;
}

template <typename Definitions> Spelling namesAmong(const Definitions& definitions) {
    Spelling names;
    for (const auto& definition : definitions) {
        names.push_back(definition.name);
    }
    return names;
}

template <typename Reach> OptionField withChain(OptionField field, Reach /*reach*/) {
    field.value = "SPEC";
    field.choices = namesAmong(filters::catalogue());
    field.repeats = true;
    field.read = [](Given given, Flag flag, JobOptions& into) {
        Reach()(into).clear();
        for (const std::string& text : given.all(flag)) {
            Reach()(into).push_back(filters::parse(text));
        }
    };
    field.write = [](const JobOptions& from) {
        Spelling steps;
        for (const FilterStep& step : Reach()(from)) {
            if (step.enabled) {
                steps.push_back(filters::canonical(step));
            }
        }
        return steps;
    };
    return field;
}

#define IN_OPTIONS(member) ([](auto& options) -> auto& { return options.member; })

} // namespace txs::engine::fields
