#include <limits>

#include "finders/definition.hpp"

namespace txs::finders {

Definition levelFinder() {
    return {.name = "level",
            .summary = "Above one level, for frames that are to be compared or may be empty",
            .parameters = {{.name = "value",
                            .help = "the level, in sample units",
                            .defaultValue = 0.5,
                            .min = std::numeric_limits<double>::lowest(),
                            .max = std::numeric_limits<double>::max(),
                            .sampleUnits = true}},
            .example = "value=100",
            .level = [](Plane&, const Settings& settings) { return settings.number("value"); }};
}

} // namespace txs::finders
