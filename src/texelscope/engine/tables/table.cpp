#include "engine/tables/table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "io/text.hpp"

namespace txs::engine {
namespace {

/// A slide's rows take hundreds of megabytes, so they are not copied, and have little to spare.
constexpr std::size_t mostSpareBytes = 1 << 20;

constexpr std::size_t numberRoom = 32;

char* writeNumber(char* out, double value) {
    if (std::isnan(value)) {
        return std::copy_n("nan", 3, out);
    }
    // The shortest form of 100000 is 1e+05, and whole numbers print in full.
    if (std::abs(value) < 0x1p63) {
        const auto whole = static_cast<std::int64_t>(value);
        if (static_cast<double>(whole) == value) {
            return std::to_chars(out, out + numberRoom, whole).ptr;
        }
    }
    return std::to_chars(out, out + numberRoom, value).ptr;
}

std::string csvText(std::string_view text) {
    const bool formula =
        !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos;
    std::string cell = formula ? "'" : "";
    const auto special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
    if (std::none_of(text.begin(), text.end(), special)) {
        return std::move(cell.append(text));
    }
    for (const char letter : text) {
        cell.append(letter == '"' ? 2 : 1, letter);
    }
    return '"' + cell + '"';
}

std::vector<std::string_view> resultColumns(const TableSpec& spec) {
    std::vector<std::string_view> names{"file", "frame", "region", "channel"};
    if (spec.detail == Detail::SumOnly) {
        std::erase(names, "region");
    }
    for (const measures::Column& column : spec.figures().each()) {
        names.push_back(column.name);
    }
    if (!isExact(spec.sum.method)) {
        names.insert(names.end(), {"method", "low", "high"});
    }
    return names;
}

} // namespace

std::string formatNumber(double value) {
    std::array<char, numberRoom> text{};
    return {text.data(), writeNumber(text.data(), value)};
}

std::string jsonString(std::string_view text) {
    std::string quoted = "\"";
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto letter = static_cast<unsigned char>(text[at]);
        if (letter == '"' || letter == '\\') {
            quoted.append(1, '\\') += text[at];
        } else if (letter < 0x20) {
            quoted += fmt::format("\\u{:04x}", letter);
        } else if (letter < 0x80) {
            quoted += text[at];
        } else if (const std::size_t length = io::utf8Length(text.substr(at))) {
            quoted += text.substr(at, length);
            at += length - 1;
        } else {
            quoted += "\\ufffd";
        }
    }
    return std::move(quoted += '"');
}

TableWriter::TableWriter(TableFormat format, const std::vector<std::string_view>& columns)
    : format_(format) {
    for (const std::string_view column : columns) {
        if (format == TableFormat::Csv) {
            leads_.emplace_back(leads_.empty() ? "" : ",");
            header_.append(leads_.back()).append(csvText(column));
        } else {
            leads_.push_back(fmt::format("{}{}:", leads_.empty() ? '{' : ',', jsonString(column)));
        }
    }
    if (format == TableFormat::Csv) {
        header_ += '\n';
    }
}

TableWriter& TableWriter::integer(__int128_t value) {
    if (value > INT64_MAX || value < INT64_MIN) {
        return cell(fmt::format("{}", value));
    }
    char* out = beginCell(numberRoom);
    return endCell(std::to_chars(out, out + numberRoom, static_cast<std::int64_t>(value)).ptr);
}

TableWriter& TableWriter::number(double value) {
    if (format_ == TableFormat::JsonLines && !std::isfinite(value)) {
        return text(formatNumber(value));
    }
    return endCell(writeNumber(beginCell(numberRoom), value));
}

TableWriter& TableWriter::blank() {
    return cell(format_ == TableFormat::Csv ? "" : "null");
}

TableWriter& TableWriter::figure(const measures::Cell& value) {
    if (const auto* whole = std::get_if<__int128_t>(&value)) {
        return integer(*whole);
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return number(*real);
    }
    const auto* words = std::get_if<std::string_view>(&value);
    return words != nullptr ? text(*words) : blank();
}

std::string TableWriter::encode(std::string_view value) const {
    return format_ == TableFormat::Csv ? csvText(value) : jsonString(value);
}

TableWriter& TableWriter::cell(std::string_view encoded) {
    return endCell(std::copy(encoded.begin(), encoded.end(), beginCell(encoded.size())));
}

std::string TableWriter::take() {
    const std::size_t used = std::exchange(used_, 0);
    if (used <= mostSpareBytes) {
        return buffer_.substr(0, used);
    }
    buffer_.resize(used);
    return std::exchange(buffer_, {});
}

char* TableWriter::beginCell(std::size_t room) {
    const std::string& lead = leads_[column_];
    const std::size_t needed = used_ + lead.size() + room + sizeof("}\n");
    if (needed > buffer_.size()) {
        buffer_.resize(needed + std::min(needed, mostSpareBytes));
    }
    char* out = buffer_.data() + used_;
    if (lead.size() == 1) {
        *out = lead[0];
        return out + 1;
    }
    return std::copy(lead.begin(), lead.end(), out);
}

TableWriter& TableWriter::endCell(char* end) {
    if (++column_ == leads_.size()) {
        column_ = 0;
        if (format_ == TableFormat::JsonLines) {
            *end++ = '}';
        }
        *end++ = '\n';
    }
    used_ = static_cast<std::size_t>(end - buffer_.data());
    return *this;
}

const measures::Columns& TableSpec::figures() const {
    static const measures::Columns withParent =
        measures::Columns::defaults(Detail::Full).with("parent");
    return !columns.empty()                       ? columns
           : parents && shape == TableShape::Long ? withParent
                                                  : measures::Columns::defaults(detail);
}

measures::Columns TableSpec::work() const {
    measures::Columns needed = figures();
    if (shape == TableShape::Summary) {
        needed.require(measures::Need::Spread);
        if (histogram || needed.needs(measures::Need::Quantile)) {
            needed.require(measures::Need::Values);
        }
    } else if (trace.any()) {
        needed.require(measures::Need::Sums);
    }
    return needed;
}

ResultTable::ResultTable(const TableSpec& spec)
    : spec_(spec), columns_(spec.figures().each()), writer_(spec.format, resultColumns(spec)) {}

void ResultTable::add(std::size_t frame, std::string_view region,
                      std::span<const ChannelStatistics> channels) {
    const std::string name = spec_.detail == Detail::Full ? writer_.encode(region) : std::string();
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        addRow(frame, name, channel, {.totals = &channels[channel], .ddof = spec_.ddof});
    }
}

void ResultTable::add(std::size_t frame, std::string_view name, const measures::Findings& found,
                      std::size_t region, std::span<const ChannelSum> bounds) {
    const std::string encoded = writer_.encode(name);
    for (std::size_t channel = 0; channel < found.channelCount(); ++channel) {
        if (!found.has(region, channel)) {
            continue;
        }
        addRow(frame, encoded, channel, found.reading(region, channel, spec_.ddof));
        if (!isExact(spec_.sum.method)) {
            const ChannelSum& sum = bounds[channel];
            writer_.text(toString(spec_.sum.method))
                .figure(measures::cellIf(sum.total.count > 0, sum.low))
                .figure(measures::cellIf(sum.total.count > 0, sum.high));
        }
    }
}

void ResultTable::addRow(std::size_t frame, std::string_view name, std::size_t channel,
                         const measures::Reading& reading) {
    writer_.cell(file_).integer(frame);
    if (spec_.detail == Detail::Full) {
        writer_.cell(name);
    }
    writer_.integer(channel);
    for (const measures::Column& column : columns_) {
        writer_.figure(column.cell(reading));
    }
}

} // namespace txs::engine
