#include "io/paths.hpp"
#include "io/regions/project_json.hpp"

namespace txs::io::region_io {

FilterStep stepFrom(const JsonObject& object, const std::string& baseFolder) {
    FilterStep step{.name = object.required("filter").text(),
                    .file = resolvedPath(object["file"].text(), baseFolder),
                    .enabled = object["enabled"].boolean(true)};
    const JsonObject values(object["values"]);
    for (const auto& [key, value] : values.members()) {
        step.values[key] = value.number();
    }
    return step;
}

Json stepJson(const FilterStep& step, const std::string& baseFolder) {
    Json::Members members{{"filter", step.name}};
    if (!step.file.empty()) {
        members.emplace_back("file", storedPath(step.file, baseFolder));
    }
    members.emplace_back("values", Json::object({step.values.begin(), step.values.end()}));
    members.emplace_back("enabled", step.enabled);
    return Json::object(members);
}

} // namespace txs::io::region_io
