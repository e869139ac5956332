#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "engine/job/options.hpp"
#include "engine/objects/conditions.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "finders/catalogue.hpp"

namespace txs::engine {
namespace {

using Texts = std::vector<std::string>;

template <typename Definitions> Texts namesAmong(const Definitions& definitions) {
    Texts names;
    for (const auto& definition : definitions) {
        names.push_back(definition.name);
    }
    return names;
}

template <std::optional<ObjectSpec> RegionRecipe::*Member>
OptionField withFinder(OptionField field) {
    field.value = "SPEC";
    field.choices = namesAmong(finders::catalogue());
    field.read = [](const OptionTexts& given, std::string_view flag, JobOptions& into) {
        into.regionRecipe.*Member = finders::parse(given.text(flag));
    };
    field.write = [](const JobOptions& from) {
        const std::optional<ObjectSpec>& spec = from.regionRecipe.*Member;
        return spec ? Texts{finders::canonical(*spec)} : Texts{};
    };
    return field;
}

template <int RegionRecipe::*Member> OptionField withDistance(OptionField field) {
    field.value = "N";
    field.read = [](const OptionTexts& given, std::string_view flag, JobOptions& into) {
        into.regionRecipe.*Member = given.integer(flag, 0, 0, RegionRecipe::mostGrowth);
    };
    field.write = [](const JobOptions& from) {
        const int distance = from.regionRecipe.*Member;
        return distance > 0 ? Texts{std::to_string(distance)} : Texts{};
    };
    return field;
}

void readPreparation(const OptionTexts& given, std::string_view flag, JobOptions& into) {
    into.regionRecipe.prepare.clear();
    for (const std::string& text : given.all(flag)) {
        into.regionRecipe.prepare.push_back(filters::parse(text));
    }
}

Texts writePreparation(const JobOptions& from) {
    Texts steps;
    for (const FilterStep& step : from.regionRecipe.prepare) {
        if (step.enabled) {
            steps.push_back(filters::canonical(step));
        }
    }
    return steps;
}

void readConditions(const OptionTexts& given, std::string_view flag, JobOptions& into) {
    std::vector<Condition>& conditions = into.regionRecipe.where;
    conditions.clear();
    for (const std::string& text : given.all(flag)) {
        std::ranges::move(parseConditions(text), std::back_inserter(conditions));
    }
    columnsOf(conditions);
}

Texts writeConditions(const JobOptions& from) {
    Texts texts;
    for (const Condition& condition : from.regionRecipe.where) {
        texts.push_back(toString(condition));
    }
    return texts;
}

} // namespace

std::vector<OptionField> regionRecipeFields() {
    constexpr OptionGroup group = OptionGroup::RegionRecipe;
    return {withFinder<&RegionRecipe::objects>(
                {.flag = "--objects",
                 .help = fmt::format("Find regions in each frame, as in otsu:channel=1,min=20: {}; "
                                     "'texelscope finders' lists their keys",
                                     fmt::join(namesAmong(finders::catalogue()), ", ")),
                 .group = group}),
            {.flag = "--prepare",
             .value = "SPEC",
             .help = "A filter for the picture that objects are sought in; may be repeated",
             .group = group,
             .choices = namesAmong(filters::catalogue()),
             .repeats = true,
             .read = readPreparation,
             .write = writePreparation},
            withFinder<&RegionRecipe::within>(
                {.flag = "--within",
                 .help = "Find these objects first, and the others inside them",
                 .group = group}),
            {.flag = "--per-region",
             .help = "Give the regions, or the whole frame, with the count of their objects",
             .group = group,
             .read = [](const OptionTexts&, std::string_view,
                        JobOptions& into) { into.regionRecipe.perRegion = true; },
             .write =
                 [](const JobOptions& from) { return Texts(from.regionRecipe.perRegion ? 1 : 0); }},
            withDistance<&RegionRecipe::grow>(
                {.flag = "--grow",
                 .help = "Give each region its nearest free pixels, up to N away",
                 .group = group}),
            withDistance<&RegionRecipe::ring>(
                {.flag = "--ring",
                 .help = "Take only the free pixels around each region, up to N away",
                 .group = group}),
            {.flag = "--where",
             .value = "TEST",
             .help = "Keep the regions that pass, as in 'area>50'; may be repeated",
             .group = group,
             .repeats = true,
             .read = readConditions,
             .write = writeConditions}};
}

} // namespace txs::engine
