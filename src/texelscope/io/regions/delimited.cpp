#include "io/regions/delimited.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

/// The last point or comma, or NUL.
char lastMark(std::string_view cell) {
    const auto found =
        std::find_if(cell.rbegin(), cell.rend(), [](char c) { return c == '.' || c == ','; });
    return found == cell.rend() ? '\0' : *found;
}

/// Such as 1,234 or -12.345, but not 0.123 or 1234.567.
bool couldBeThousands(std::string_view cell) {
    if (cell.starts_with('-') || cell.starts_with('+')) {
        cell.remove_prefix(1);
    }
    return cell.size() >= 5 && cell.size() <= 7 && cell[0] != '0' &&
           std::count_if(cell.begin(), cell.end(), isDigit) + 1 == std::ssize(cell) &&
           lastMark(cell.substr(cell.size() - 4, 1)) != '\0';
}

/// With the last mark as the decimal one. The other mark or a space may stand between thousands.
std::optional<double> parseMarked(std::string_view cell) {
    if (const std::optional<double> plain = parseNumber(cell)) {
        return plain;
    }
    std::string text(cell);
    const char mark = lastMark(cell);
    if (text.starts_with("−")) {
        text.replace(0, std::string_view("−").size(), "-");
    }
    for (const std::string_view group : {mark == ',' ? "." : ",", " ", "'", "\u00A0", "\u202F"}) {
        const std::size_t at = text.find(group);
        const std::size_t after = at + group.size();
        if (at != std::string::npos && at > 0 &&
            std::min(text.find_first_not_of("0123456789", after), text.size()) == after + 3) {
            text.erase(at, group.size());
        }
    }
    std::replace(text.begin(), text.end(), ',', '.');
    return parseNumber(text);
}

} // namespace

bool RowReader::next(const Cells& header) {
    for (row_.afterGap = false; !rest_.empty(); row_.afterGap = true) {
        row_.line = nextLine_;
        readRow();
        while (!row_.cells.empty() && row_.cells.back().empty()) {
            row_.cells.pop_back();
        }
        if (!row_.cells.empty() && row_.cells != header) {
            return true;
        }
    }
    row_.cells.clear();
    return false;
}

void RowReader::readRow() {
    const auto isPadding = [&](char c) { return c == ' ' || (c == '\t' && delimiter_ != '\t'); };
    const auto endsCell = [&](char c) {
        return c == delimiter_ || c == '\n' || c == '\r' || (delimiter_ == ' ' && c == '\t');
    };
    row_.cells.clear();
    while (true) {
        rest_ = {std::find_if_not(rest_.begin(), rest_.end(), isPadding), rest_.end()};
        std::string& cell = row_.cells.emplace_back(rest_.starts_with('"') ? takeQuoted() : "");
        const std::string_view bare(rest_.begin(),
                                    std::find_if(rest_.begin(), rest_.end(), endsCell));
        cell += trimmed(bare);
        rest_.remove_prefix(bare.size());
        if (rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r') {
            takeLine(rest_);
            ++nextLine_;
            return;
        }
        rest_.remove_prefix(1);
    }
}

std::string RowReader::takeQuoted() {
    std::string text;
    for (bool first = true; rest_.starts_with('"'); first = false) {
        const std::size_t close = std::min(rest_.find('"', 1), rest_.size());
        text.append(first ? "" : "\"").append(rest_.substr(1, close - 1));
        rest_.remove_prefix(std::min(close + 1, rest_.size()));
    }
    nextLine_ += static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
    return text;
}

std::optional<double> smallNumberIn(std::string_view cell) {
    if (const std::optional<double> plain = parseNumber(cell)) {
        return plain;
    }
    std::string text(cell);
    std::ranges::replace(text, ',', '.');
    return parseNumber(text);
}

bool NumberStyle::isNumber(std::string_view cell) {
    return parseMarked(trimmed(cell)).has_value();
}

void NumberStyle::observe(std::string_view cell) {
    if (!couldBeThousands(cell)) {
        const char mark = lastMark(cell);
        (mark == '.' ? sawPoint_ : mark == ',' ? sawComma_ : sawWhole_) = true;
    }
}

double NumberStyle::parse(std::string_view cell) const {
    const std::optional<double> value = parseMarked(trimmed(cell));
    if (!value) {
        throw Error(
            cell.empty()
                ? std::string("a coordinate is missing; fill it in or remove the row")
                : fmt::format("{} is not a number; correct it or remove the row", excerpt(cell)));
    }
    if (couldBeThousands(cell)) {
        const bool isFraction = lastMark(cell) == ','
                                    ? !sawPoint_ && (sawComma_ || semicolons_)
                                    : !sawComma_ && (sawPoint_ || !semicolons_ || !sawWhole_);
        if (!isFraction) {
            throw Error(fmt::format("{} could be a fraction or thousands; save the numbers with "
                                    "one decimal mark and no thousands separator",
                                    excerpt(cell)));
        }
    }
    return *value;
}

} // namespace txs::io::region_io
