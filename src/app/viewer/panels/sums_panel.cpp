#include <array>
#include <cmath>

#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

/// In the order of SumMethod.
constexpr std::array methodNotes{"A compute-shader reduction. Exact.",
                                 "Fragments add to global counters, skipping zeros. Exact.",
                                 "2×2 fragment passes down to one texel. Exact.",
                                 "glGenerateMipmap on padded float tiles. Approximate.",
                                 "The mean of a seeded sample of pixels. An estimate."};

void drawChannel(const std::vector<MethodResult>& methods, std::size_t channel,
                 const std::string& name, ImU32 color) {
    if (methods.front().channels.empty()) {
        return;
    }
    const double exact = methods.front().channels.at(channel).total.sum();
    ui::Figures table{name, {"sum", "error", "time"}};
    for (const MethodResult& result : methods) {
        ui::Figures::Row& row = table.rows.emplace_back();
        row.name = toString(result.method);
        row.tip = result.error.empty() ? methodNotes.at(static_cast<std::size_t>(result.method))
                                       : result.error;
        if (!result.error.empty()) {
            row.cells = {{"–", ui::color::faint}};
            continue;
        }
        const ChannelSum& sum = result.channels.at(channel);
        const std::string bounds =
            fmt::format(", within {} to {}", ui::brief(sum.low, 8), ui::brief(sum.high, 8));
        const bool equal = sum.total.sum() == exact;
        row.cells = {
            {ui::brief(sum.total.sum(), exact == std::floor(exact) && exact > 999 ? 3 : 9), color,
             "Mean " + ui::brief(sum.total.mean(), 10) + (isExact(result.method) ? "" : bounds)},
            {equal ? "0" : fmt::format("{:+.1e}", (sum.total.sum() - exact) / std::abs(exact)),
             equal ? ui::color::good : ui::color::warning},
            {engine::formatSeconds(result.seconds), color}};
    }
    ui::drawFigures(table);
}

} // namespace

void drawSums(const Evaluation& live) {
    ui::paragraph("The processed frame, summed five ways on the GPU. An error is relative to the "
                  "exact sum, and a time is for all channels.");
    const Results& results = *live.results;
    if (live.request.frame && live.request.frame->pyramid) {
        ui::paragraph(live.request.frame->whyNot("this"), ui::color::warning);
        return;
    }
    if (!results.sums || !results.processed) {
        ui::text(live.request.frame ? "Summing…" : "", ui::color::dim);
        return;
    }
    const ImageFormat& format = results.processed->format;
    for (int channel = 0; channel < format.channels; ++channel) {
        drawChannel(*results.sums, static_cast<std::size_t>(channel),
                    channelName(format, channel, results.frame->labels()),
                    live.slow() ? ui::color::faint : ui::color::text);
    }
}

} // namespace txs::viewer
