#include "io/regions/json_text.hpp"

#include <cmath>

#include <fmt/core.h>

#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
    std::string text;
    for (const std::string& item : items) {
        text += &item == items.data() ? "" : separator;
        text += item;
    }
    return text;
}

} // namespace

std::string jsonString(std::string_view text) {
    std::string quoted = "\"";
    while (!text.empty()) {
        const std::size_t length = utf8Length(text);
        const unsigned first = static_cast<std::uint8_t>(text[0]);
        if (length == 0 || first < ' ') {
            quoted += fmt::format("\\u{:04x}", length == 0 ? 0xDC00 + first : first);
        } else {
            quoted += first == '"' || first == '\\' ? "\\" : "";
            quoted += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return quoted += '"';
}

std::string jsonNumber(double value) {
    const std::string text = fmt::format("{}", value);
    return std::isfinite(value) ? text : jsonString(text);
}

std::string jsonRing(const Ring& ring) {
    std::string text = "[";
    for (const Point& vertex : ring) {
        text += fmt::format("{}[{}, {}]", text.size() == 1 ? "" : ", ", vertex.x, vertex.y);
    }
    return text += ']';
}

std::string jsonList(const std::vector<std::string>& items) {
    return fmt::format("[{}]", joined(items, ", "));
}

std::string jsonLines(const std::vector<std::string>& items, std::size_t indent) {
    const std::string margin(indent, ' ');
    return items.empty()
               ? "[]"
               : fmt::format("[\n{0}  {1}\n{0}]", margin, joined(items, ",\n  " + margin));
}

} // namespace txs::io::region_io
