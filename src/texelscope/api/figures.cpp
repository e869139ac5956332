#include <cmath>

#include <fmt/core.h>

#include "calls.hpp"

namespace txs::api {

void checkDdof(int ddof) {
    if (ddof < 0) {
        throw UsageError("ddof is negative; give 0 or more");
    }
}

measures::Columns checkedColumns(const texelscope::FigureRequest& request) {
    measures::Columns columns(request.columns);
    for (const measures::Column& column : columns.each()) {
        if (column.definition->need == measures::Need::Place) {
            throw UsageError(
                fmt::format("the column '{}' describes a file, not pixels; drop it", column.name));
        }
    }
    checkDdof(request.ddof);
    for (const double side : {request.pixelWidth, request.pixelHeight}) {
        if (!std::isfinite(side) || side <= 0) {
            throw UsageError(fmt::format("a pixel's side is {}; give a positive number", side));
        }
    }
    return columns;
}

double* writeCells(const measures::Columns& columns, const measures::Reading& reading,
                   double* into) {
    for (const measures::Column& column : columns.each()) {
        *into++ = measures::toNumber(column.cell(reading));
    }
    return into;
}

double* writeFigures(measures::Findings found, const measures::Columns& columns,
                     const texelscope::FigureRequest& request, double* into) {
    found.place.pixel = {request.pixelWidth, request.pixelHeight};
    for (std::size_t region = 0; region < found.regionCount; ++region) {
        for (std::size_t channel = 0; channel < found.channelCount(); ++channel) {
            into = writeCells(columns, found.reading(region, channel, request.ddof), into);
        }
    }
    return into;
}

device::Pending<texelscope::Figures> figuresOn(Device& device, const device::Frame& frame,
                                               const device::Masks* masks,
                                               const texelscope::FigureRequest& request) {
    const measures::Columns columns = checkedColumns(request);
    if (masks != nullptr) {
        checkMaskSize(masks->frame(), frame.format().size());
    }
    return measures::measure(device, frame, masks, columns)
        .then([columns, request](measures::Findings found) {
            texelscope::Figures figures{request.columns, found.regionCount, found.channelCount()};
            figures.values.resize(figures.regions * figures.channels * columns.each().size());
            writeFigures(std::move(found), columns, request, figures.values.data());
            return figures;
        });
}

namespace {

std::vector<texelscope::ColumnInfo> listColumns(bool ofFiles) {
    std::vector<texelscope::ColumnInfo> all;
    for (const measures::Definition& column : measures::catalogue()) {
        if ((column.need == measures::Need::Place) == ofFiles) {
            all.push_back({std::string(column.name), std::string(column.help)});
        }
    }
    return all;
}

} // namespace
} // namespace txs::api

std::vector<texelscope::ColumnInfo> texelscope::columns() {
    return txs::api::listColumns(false);
}

std::vector<texelscope::ColumnInfo> texelscope::fileColumns() {
    return txs::api::listColumns(true);
}
