#include "cli/region_options.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/job_options.hpp"
#include "io/strings.hpp"

namespace txs::cli {

Options regionSourceOptions() {
    return joined(
        joined(optionsOf(OptionGroup::RegionSource), optionsOf(OptionGroup::RegionRecipe)),
        optionsOf(OptionGroup::RegionFile));
}

bool hasRegionSource(const Arguments& arguments) {
    return engine::checkRegionSource(jobOptions(arguments));
}

std::shared_ptr<io::RegionSource> regionSource(const Arguments& arguments, bool usesMarks) {
    engine::JobOptions options = jobOptions(arguments);
    options.regions.usesMarks = usesMarks;
    return engine::openRegionSource(options);
}

std::shared_ptr<engine::RegionSelection> regionSelection(const Arguments& arguments,
                                                         io::RegionSource* regions) {
    return engine::selectRegions(jobOptions(arguments), regions);
}

void reportUnseen(const engine::RegionSelection* selection) {
    for (const std::string& name : selection ? selection->unseen() : std::set<std::string>()) {
        report(fmt::format("no input had a region named {}; check --select", io::excerpt(name)));
    }
}

} // namespace txs::cli
