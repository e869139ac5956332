#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "engine/job/option_fields.hpp"
#include "engine/objects/conditions.hpp"
#include "filters/step_text.hpp"
#include "finders/catalogue.hpp"

namespace txs::engine {
namespace {

using namespace fields;

template <std::optional<ObjectSpec> RegionRecipe::*Member>
OptionField withFinder(OptionField field) {
    field.value = "SPEC";
    field.choices = namesAmong(finders::catalogue());
    field.read = [](Given given, Flag flag, JobOptions& into) {
        into.regionRecipe.*Member = finders::parse(given.text(flag));
    };
    field.write = [](const JobOptions& from) {
        const std::optional<ObjectSpec>& spec = from.regionRecipe.*Member;
        return spec ? Spelling{finders::canonical(*spec)} : Spelling{};
    };
    return field;
}

void readConditions(Given given, Flag flag, JobOptions& into) {
    std::vector<Condition>& conditions = into.regionRecipe.where;
    conditions.clear();
    for (const std::string& text : given.all(flag)) {
        std::ranges::move(parseConditions(text), std::back_inserter(conditions));
    }
    columnsOf(conditions);
}

Spelling writeConditions(const JobOptions& from) {
    Spelling texts;
    for (const Condition& condition : from.regionRecipe.where) {
        texts.push_back(toString(condition));
    }
    return texts;
}

} // namespace

std::vector<OptionField> regionRecipeFields() {
    constexpr OptionGroup group = OptionGroup::RegionRecipe;
    return {
        withFinder<&RegionRecipe::objects>(
            {.flag = "--objects",
             .help = fmt::format("Find regions in each frame, as in otsu:channel=1,min=20: {}; "
                                 "'texelscope finders' lists their keys",
                                 fmt::join(namesAmong(finders::catalogue()), ", ")),
             .group = group}),
        withChain({.flag = "--prepare",
                   .help = "A filter for the picture that objects are sought in; may be repeated",
                   .group = group},
                  IN_OPTIONS(regionRecipe.prepare)),
        withFinder<&RegionRecipe::within>(
            {.flag = "--within",
             .help = "Find these objects first, and the others inside them",
             .group = group}),
        withSwitch({.flag = "--per-region",
                    .help = "Give the regions, or the whole frame, with the count of their objects",
                    .group = group},
                   IN_OPTIONS(regionRecipe.perRegion)),
        withWhole<0, RegionRecipe::mostGrowth>(
            {.flag = "--grow",
             .value = "N",
             .help = "Give each region its nearest free pixels, up to N away",
             .group = group},
            IN_OPTIONS(regionRecipe.grow)),
        withWhole<0, RegionRecipe::mostGrowth>(
            {.flag = "--ring",
             .value = "N",
             .help = "Take only the free pixels around each region, up to N away",
             .group = group},
            IN_OPTIONS(regionRecipe.ring)),
        {.flag = "--where",
         .value = "TEST",
         .help = "Keep the regions that pass, as in 'area>50'; may be repeated",
         .group = group,
         .repeats = true,
         .read = readConditions,
         .write = writeConditions}};
}

} // namespace txs::engine
