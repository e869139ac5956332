#include <unordered_map>

#include "../calls.hpp"
#include "batch_job.hpp"

namespace texelscope {

using namespace txs::api;

namespace {

class FigureCollector {
public:
    explicit FigureCollector(const txs::engine::TableSpec& table) : table_(table) {
        for (const txs::measures::Column& column : table.figures().each()) {
            figures_.columns.push_back(column.name);
        }
    }

    void add(const txs::engine::FrameResult& frame) {
        // Paths seldom come twice, and are too many to look up.
        if (figures_.rows.empty() || figures_.texts[file_] != frame.path) {
            file_ = figures_.texts.size();
            figures_.texts.push_back(frame.path);
        }
        figures_.integers = figures_.integers && frame.format.type != txs::SampleType::F32;
        const std::size_t unit = placeOf(unitOf(frame));
        for (std::size_t region = 0; region < frame.regionCount; ++region) {
            const std::size_t name =
                placeOf(frame.regions ? frame.regions->regions[region].name : std::string());
            for (std::size_t channel = 0; channel < frame.channelCount(); ++channel) {
                if (frame.has(region, channel)) {
                    figures_.rows.push_back({file_, frame.frame, name, channel, unit});
                    addCells(frame.reading(region, channel, table_.ddof));
                }
            }
        }
    }

    FileFigures take() { return std::move(figures_); }

private:
    [[nodiscard]] std::string unitOf(const txs::engine::FrameResult& frame) const {
        const txs::measures::Column* column = table_.figures().find("unit");
        const txs::measures::Cell cell =
            column != nullptr ? column->cell({.place = &frame.place}) : txs::measures::Cell();
        const auto* text = std::get_if<std::string_view>(&cell);
        return std::string(text != nullptr ? *text : "");
    }

    void addCells(const txs::measures::Reading& reading) {
        const std::size_t start = figures_.values.size();
        figures_.values.resize(start + figures_.columns.size());
        writeCells(table_.figures(), reading, figures_.values.data() + start);
    }

    std::size_t placeOf(const std::string& text) {
        const auto [entry, added] = places_.try_emplace(text, figures_.texts.size());
        if (added) {
            figures_.texts.push_back(text);
        }
        return entry->second;
    }

    const txs::engine::TableSpec& table_;
    FileFigures figures_;
    std::unordered_map<std::string, std::size_t> places_;
    std::size_t file_ = 0;
};

} // namespace

FileFigures measureFiles(const Inputs& inputs, const std::vector<std::string>& columns,
                         const BatchOptions& options, int ddof) {
    return translatingErrors([&] {
        checkDdof(ddof);
        const txs::engine::TableSpec table{.ddof = ddof,
                                           .columns = txs::measures::Columns(columns)};
        FigureCollector collector(table);
        runPlanned(planBatch(inputs, options, table), options,
                   {.frame = [&](const txs::engine::FrameResult& frame) { collector.add(frame); }});
        return collector.take();
    });
}

} // namespace texelscope
