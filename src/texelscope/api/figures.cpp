#include <cmath>

#include <fmt/core.h>

#include "calls.hpp"
#include "measures/findings.hpp"

namespace txs::api {

device::Pending<texelscope::Figures> figuresOn(Device& device, const device::Frame& frame,
                                               const device::Masks* masks,
                                               const texelscope::FigureRequest& request) {
    const measures::Columns columns(request.columns);
    for (const measures::Column& column : columns.each()) {
        if (column.definition->need == measures::Need::Place) {
            throw Error(
                fmt::format("the column '{}' describes a file, not pixels; drop it", column.name));
        }
    }
    if (request.ddof < 0) {
        throw Error("ddof is negative; give 0 or more");
    }
    for (const double side : {request.pixelWidth, request.pixelHeight}) {
        if (!std::isfinite(side) || side <= 0) {
            throw Error(fmt::format("a pixel's side is {}; give a positive number", side));
        }
    }
    if (masks != nullptr) {
        checkMaskSize(masks->frame(), frame.format().size());
    }
    return measures::measure(device, frame, masks, columns)
        .then([columns, request](measures::Findings found) {
            found.place.pixel = {request.pixelWidth, request.pixelHeight};
            texelscope::Figures figures{request.columns, found.regionCount, found.channelCount()};
            for (std::size_t region = 0; region < found.regionCount; ++region) {
                for (std::size_t channel = 0; channel < found.channelCount(); ++channel) {
                    for (const measures::Column& column : columns.each()) {
                        figures.values.push_back(measures::toNumber(
                            column.cell(found.reading(region, channel, request.ddof))));
                    }
                }
            }
            return figures;
        });
}

} // namespace txs::api

std::vector<texelscope::ColumnInfo> texelscope::columns() {
    std::vector<ColumnInfo> all;
    for (const txs::measures::Definition& column : txs::measures::catalogue()) {
        if (column.need != txs::measures::Need::Place) {
            all.push_back({std::string(column.name), std::string(column.help)});
        }
    }
    return all;
}
