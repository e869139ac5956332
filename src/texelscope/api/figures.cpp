#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "measuring.hpp"

namespace txs::api {
namespace {

bool describesFile(const measures::Definition& column) {
    return column.need == measures::Need::Place || column.need == measures::Need::Channel ||
           column.need == measures::Need::Kin || column.readsInner;
}

/// It keeps the thread's latest, since finding the names costs more than measuring a small frame.
std::shared_ptr<const measures::Columns> columnsNamed(const std::vector<std::string>& names) {
    thread_local std::pair<std::vector<std::string>, std::shared_ptr<const measures::Columns>> kept;
    if (!kept.second || kept.first != names) {
        auto columns = std::make_shared<const measures::Columns>(names);
        for (const measures::Column& column : columns->each()) {
            if (describesFile(*column.definition) || column.reachesOut()) {
                throw UsageError(fmt::format(
                    "the column '{}' describes a file, not pixels; drop it", column.name));
            }
        }
        kept = {names, std::move(columns)};
    }
    return kept.second;
}

std::vector<texelscope::ColumnInfo> listColumns(bool ofFiles) {
    std::vector<texelscope::ColumnInfo> all;
    for (const measures::Definition& column : measures::catalogue()) {
        if (describesFile(column) == ofFiles) {
            all.push_back({std::string(column.name), std::string(column.help)});
        }
    }
    return all;
}

} // namespace

std::int64_t remainderOf(const measures::Cell& cell) {
    const auto* whole = std::get_if<__int128_t>(&cell);
    return whole != nullptr && (*whole > 1LL << 53 || *whole < -(1LL << 53))
               ? static_cast<std::int64_t>(*whole -
                                           static_cast<__int128_t>(static_cast<double>(*whole)))
               : 0;
}

FigureWriter::FigureWriter(const texelscope::FigureRequest& request)
    : columns_(columnsNamed(request.columns)), ddof_(request.ddof) {
    checkDdof(request.ddof);
    for (const double side : {request.pixelWidth, request.pixelHeight}) {
        if (!std::isfinite(side) || side <= 0) {
            throw UsageError(fmt::format("a pixel's side is {}; give a positive number", side));
        }
    }
    place_.pixel.x = request.pixelWidth;
    place_.pixel.y = request.pixelHeight;
}

texelscope::Figures FigureWriter::blank(const ImageFormat& format, std::size_t regions) const {
    texelscope::Figures figures{.regions = regions,
                                .channels = static_cast<std::size_t>(format.channels),
                                .type = toInstalled(format.type)};
    figures.values.resize(regions * figures.channels * columns_->each().size());
    if (!isFloating(format.type) && bytesPerSample(format.type) > 2) {
        figures.remainders.resize(figures.values.size());
    }
    return figures;
}

void FigureWriter::operator()(texelscope::Figures& into, std::size_t row,
                              measures::Reading reading) const {
    reading.place = &place_;
    reading.ddof = ddof_;
    std::size_t at = row * columns_->each().size();
    for (const measures::Column& column : columns_->each()) {
        const measures::Cell cell = column.cell(reading);
        into.values[at] = measures::toNumber(cell);
        if (!into.remainders.empty()) {
            into.remainders[at] = remainderOf(cell);
        }
        ++at;
    }
}

} // namespace txs::api

namespace texelscope {

std::vector<ColumnInfo> columns() {
    return txs::api::listColumns(false);
}

std::vector<ColumnInfo> fileColumns() {
    return txs::api::listColumns(true);
}

SampleType columnType(const std::string& column, SampleType samples) {
    const auto is = [&](std::string_view name) {
        return std::ranges::equal(column, name, {}, [](char letter) { return letter | 0x20; });
    };
    if (is("count") || is("nonzero") || (is("sum") && !isFloating(samples))) {
        return SampleType::I64;
    }
    const bool pastDoubles = samples == SampleType::I64 || samples == SampleType::U64;
    return pastDoubles && (is("min") || is("max")) ? samples : SampleType::F64;
}

bool Figures::copyColumn(std::size_t column, void* into) const {
    const SampleType packed = columnType(columns.at(column), type);
    auto* next = static_cast<std::byte*>(into);
    bool fits = true;
    for (std::size_t at = column; at < values.size(); at += columns.size(), next += 8) {
        if (packed == SampleType::F64) {
            std::memcpy(next, &values[at], 8);
        } else if (remainders.empty()) {
            const auto whole = static_cast<std::int64_t>(values[at]);
            std::memcpy(next, &whole, 8);
        } else {
            // The extremes of no samples are NaN, which no integer holds.
            const __int128_t whole =
                std::isnan(values[at]) ? 0 : static_cast<__int128_t>(values[at]) + remainders[at];
            const auto bits = static_cast<std::int64_t>(whole);
            fits = fits && (packed == SampleType::U64 || bits == whole);
            std::memcpy(next, &bits, 8);
        }
    }
    return fits;
}

} // namespace texelscope
