#include "io/regions/identity_json.hpp"

#include "core/parse_number.hpp"
#include "io/regions/json_scan.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {

Json idJson(const std::string& id) {
    return wholeId(id.substr(id.starts_with('-') ? 1 : 0)) ? Json::raw(id) : Json(id);
}

Json::Members identityMembers(const Identity& identity) {
    Json::Members members;
    for (const auto& [key, id] : {std::pair{"id", &identity.id},
                                  {"class_id", &identity.classId},
                                  {"image_id", &identity.imageId}}) {
        if (!id->empty()) {
            members.emplace_back(key, idJson(*id));
        }
    }
    if (identity.score) {
        members.emplace_back("score", *identity.score);
    }
    if (identity.crowd) {
        members.emplace_back("iscrowd", 1);
    }
    if (identity.number > 0) {
        members.emplace_back("number", identity.number);
    }
    return members;
}

std::string idFrom(JsonValue value) {
    return value.isArray() || value.isObject() ? std::string() : value.identifier();
}

Identity identityFrom(const JsonObject& object) {
    const JsonValue score = object["score"];
    return {.id = idFrom(object["id"]),
            .classId = idFrom(object["class_id"]),
            .imageId = idFrom(object["image_id"]),
            .score = score.isArray() || score.isObject() ? std::nullopt : parseNumber(score.text()),
            .number = wholeId(idFrom(object["number"])).value_or(0),
            .crowd = isAnyOf(idFrom(object["iscrowd"]), {"1", "true"})};
}

} // namespace txs::io::region_io
