#include "core/parse_number.hpp"
#include "io/paths.hpp"
#include "io/regions/project_json.hpp"

namespace txs::io::region_io {

FilterStep stepFrom(const JsonObject& object, const std::string& baseFolder) {
    FilterStep step{.name = object.required("filter").text(),
                    .file = resolvedPath(object["file"].text(), baseFolder),
                    .enabled = object["enabled"].boolean(true)};
    const JsonObject values(object["values"]);
    for (const auto& [key, value] : values.members()) {
        if (value.isArray() && value.size() != 1) {
            std::vector<double>& list = step.lists[key];
            for (const JsonValue item : value) {
                list.push_back(item.number());
            }
        } else if (value.isString() && !parseNumber(value.text())) {
            step.choices[key] = value.text();
        } else {
            step.values[key] = (value.isArray() ? value.first() : value).number();
        }
    }
    const JsonObject images(object["images"]);
    for (const auto& [key, value] : images.members()) {
        Operand& operand = step.images[key] = Operand::named(value.text());
        operand.path = resolvedPath(operand.path, baseFolder);
    }
    return step;
}

Json stepJson(const FilterStep& step, const std::string& baseFolder) {
    Json::Members members{{"filter", step.name}};
    if (!step.file.empty()) {
        members.emplace_back("file", storedPath(step.file, baseFolder));
    }
    Json::Members values(step.values.begin(), step.values.end());
    values.insert(values.end(), step.choices.begin(), step.choices.end());
    for (const auto& [key, list] : step.lists) {
        values.emplace_back(key, Json::listOf(list, std::identity()));
    }
    members.emplace_back("values", Json::object(values));
    Json::Members images;
    for (const auto& [key, operand] : step.images) {
        images.emplace_back(key,
                            Operand{operand.kind, storedPath(operand.path, baseFolder)}.text());
    }
    if (!images.empty()) {
        members.emplace_back("images", Json::object(images));
    }
    members.emplace_back("enabled", step.enabled);
    return Json::object(members);
}

} // namespace txs::io::region_io
