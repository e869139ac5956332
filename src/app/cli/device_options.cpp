#include "cli/device_options.hpp"

#include "cli/job_options.hpp"

namespace txs::cli {

Options chainOptions() {
    return optionsOf(OptionGroup::Chain);
}

Recipe recipeOf(const Arguments& arguments) {
    return jobOptions(arguments).recipe;
}

Options deviceOptions() {
    return optionsOf(OptionGroup::Device);
}

engine::DeviceRequest deviceRequest(const Arguments& arguments) {
    return engine::deviceRequestOf(jobOptions(arguments));
}

} // namespace txs::cli
