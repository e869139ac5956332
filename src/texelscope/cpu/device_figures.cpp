// The CPU device's calls that give figures. Those that give frames and masks are in device.cpp.

#include <algorithm>

#include "cpu/compare.hpp"
#include "cpu/device.hpp"
#include "cpu/marked.hpp"
#include "cpu/measure.hpp"
#include "cpu/projection.hpp"
#include "cpu/storage.hpp"
#include "cpu/tally.hpp"

namespace txs::cpu {

device::Pending<Statistics> Device::measure(const Frame& frame, Detail detail) {
    const CpuStage stage(options().timeline, StageKind::Reduce, frame.format().bytes());
    return cpu::measure(viewOf(frame), detail, pool());
}

device::Pending<std::vector<Statistics>> Device::measure(const Frame& frame, const Masks& masks) {
    const std::vector<const SpanMask*> spans = spansOf(masks, frame);
    const CpuStage stage(options().timeline, StageKind::Reduce,
                         bytesUnder(spans, frame, options().timeline), "regions");
    return cpu::measure(viewOf(frame), spans, pool());
}

device::Frame Device::inRowsOf(const Frame& frame, const Frame& like) {
    return frame.order().flipRows == like.order().flipRows ? frame : copy(frame, like.order());
}

device::Pending<Statistics> Device::measureUnder(const Frame& frame, const Frame& mask,
                                                 Detail detail) {
    const CpuStage stage(options().timeline, StageKind::Reduce, frame.format().bytes(), "masked");
    return cpu::measureUnder(viewOf(frame), viewOf(inRowsOf(mask, frame)), detail, pool());
}

device::LabelTotals Device::measureByLabels(const Frame& frame, const Frame& labels,
                                            Detail detail) {
    const CpuStage stage(options().timeline, StageKind::Reduce, frame.format().bytes(), "labels");
    return cpu::measureByLabels(viewOf(frame), viewOf(inRowsOf(labels, frame)), detail, pool());
}

std::vector<Tallies> Device::tallyOf(const Frame& frame, const Masks* masks,
                                     std::span<const double> fractions, bool withValues) {
    const std::vector<const SpanMask*> spans =
        masks != nullptr ? spansOf(*masks, frame) : std::vector<const SpanMask*>{nullptr};
    const CpuStage stage(options().timeline, StageKind::Reduce,
                         masks != nullptr ? bytesUnder(spans, frame, options().timeline)
                                          : frame.format().bytes(),
                         "tally");
    return cpu::tally(viewOf(frame), spans, fractions, pool(), withValues);
}

device::Pending<std::vector<Tallies>> Device::tally(const Frame& frame, const Masks* masks,
                                                    std::span<const double> fractions) {
    return tallyOf(frame, masks, fractions, false);
}

std::vector<Tallies> Device::countValues(const Frame& frame, const Masks* masks,
                                         std::span<const double> fractions) {
    return tallyOf(frame, masks, fractions, true);
}

device::Pending<std::vector<Moments>> Device::moments(const Masks& masks) {
    const CpuStage stage(options().timeline, StageKind::Reduce, 0, "moments");
    std::vector<Moments> results;
    for (const SpanMask* spans : spansOf(masks)) {
        results.push_back(Moments::of(*spans));
    }
    return results;
}

device::Pending<device::Histogram> Device::histogram(const Frame& frame,
                                                     const device::HistogramQuery& query) {
    const CpuStage stage(options().timeline, StageKind::Reduce, 0, "histogram");
    const Rect rows = Rect::between(0, query.top, frame.format().width,
                                    std::min(query.bottom, frame.format().height));
    const SpanMask spans = query.mask ? query.mask.as<Spans>().on(frame).clipped(rows)
                                      : SpanMask{}.complement(rows.size()).moved(0, rows.y);
    return cpu::histogram(viewOf(frame), spans, query.low, query.high, pool());
}

std::vector<ErrorTotals> Device::compare(const Frame& a, const Frame& b,
                                         const device::ComparisonQuery& query) {
    const CpuStage stage(options().timeline, StageKind::Reduce, 2 * a.format().bytes(), "compare");
    const SpanMask* inside = query.mask ? &query.mask.as<Spans>().on(a) : nullptr;
    return compareImages({viewOf(a), viewOf(b), query.peak, inside}, pool(), query.cancelled);
}

std::unique_ptr<device::Projection> Device::makeProjection(const device::ProjectionQuery& query) {
    return cpu::makeProjection(query, pool(), options().timeline);
}

} // namespace txs::cpu
