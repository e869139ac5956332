#include "cli/job_options.hpp"

#include "cli/console.hpp"

namespace txs::cli {
namespace {

Option flagOf(const engine::OptionField& field) {
    return {field.flag,    field.value,  field.help, field.flag == "--filter" ? "-f" : "",
            field.repeats, field.choices};
}

} // namespace

Options optionsOf(OptionGroup group) {
    Options options;
    for (const engine::OptionField& field : engine::optionTable()) {
        if (field.group == group) {
            options.push_back(flagOf(field));
        }
    }
    return options;
}

Option optionNamed(std::string_view flag) {
    return flagOf(*engine::findOption(flag));
}

engine::JobOptions jobOptions(const Arguments& arguments, const engine::JobOptions& base) {
    engine::JobOptions options = engine::parseOptions(arguments, base);
    options.read.warn = reportNotice;
    options.regions.notice = [](const std::string& message) { report(message); };
    return options;
}

engine::DeviceRequest deviceRequest(const Arguments& arguments) {
    return engine::deviceRequestOf(jobOptions(arguments));
}

} // namespace txs::cli
