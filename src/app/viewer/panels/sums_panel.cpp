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

void methodCell(const MethodResult& result) {
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    ui::text(toString(result.method), ui::color::text, ui::Font::Small);
    ui::tooltip(result.error.empty() ? methodNotes.at(static_cast<std::size_t>(result.method))
                                     : result.error);
}

void drawChannel(const std::vector<MethodResult>& methods, std::size_t channel,
                 const std::string& name, ImU32 color) {
    const std::array<std::string, 4> headers{name, "sum", "error", "time"};
    if (methods.front().channels.empty() || !ui::beginFigures(name.c_str(), headers)) {
        return;
    }
    const double exact = methods.front().channels.at(channel).total.sum();
    for (const MethodResult& result : methods) {
        methodCell(result);
        ImGui::TableNextColumn();
        if (!result.error.empty()) {
            ui::figure("not available", ui::color::faint);
            continue;
        }
        const ChannelSum& sum = result.channels.at(channel);
        ui::figure(ui::brief(sum.total.sum(), exact == std::floor(exact) && exact > 999 ? 3 : 9),
                   color);
        ui::tooltip(fmt::format("Mean {}", ui::brief(sum.total.mean(), 10)) +
                    (isExact(result.method)
                         ? ""
                         : fmt::format(", within {} to {}", ui::brief(sum.low, 8),
                                       ui::brief(sum.high, 8))));
        ImGui::TableNextColumn();
        const bool equal = sum.total.sum() == exact;
        ui::figure(equal ? "0"
                         : fmt::format("{:+.1e}", (sum.total.sum() - exact) / std::abs(exact)),
                   equal ? ui::color::good : ui::color::warning);
        ImGui::TableNextColumn();
        ui::figure(document::formatSeconds(result.seconds), color);
    }
    ImGui::EndTable();
    ImGui::Dummy({0, ui::px(4)});
}

} // namespace

void drawSums(const Evaluation& live) {
    ui::paragraph("The processed frame, summed five ways on the GPU. An error is relative to the "
                  "exact sum, and a time is for all channels.");
    const Results& results = *live.results;
    if (!results.sums || !results.processed) {
        ui::text(live.request.frame ? "Summing…" : "", ui::color::dim);
        return;
    }
    const ImageFormat& format = results.processed->format;
    for (int channel = 0; channel < format.channels; ++channel) {
        drawChannel(*results.sums, static_cast<std::size_t>(channel), channelName(format, channel),
                    live.slow() ? ui::color::faint : ui::color::text);
    }
}

} // namespace txs::viewer
