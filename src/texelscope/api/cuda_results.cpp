// Results that stay in device memory.

#include <algorithm>
#include <cstddef>

#include <fmt/core.h>

#include "cuda_backend.hpp"
#include "measuring.hpp"

namespace texelscope {

using namespace txs::api;
using txs::cuda::Field;
using txs::cuda::StatisticsRecord;
using txs::cuda::SumRecord;

static_assert(sizeof(ChannelSum) == sizeof(SumRecord));
static_assert(sizeof(ChannelStatistics) == sizeof(StatisticsRecord));

namespace {

/// One call's results, and the arrays that get them.
class CardResults {
public:
    CardResults(const Cuda& card, const View& image, const Mask* mask, std::size_t room)
        : backend_(CudaBackend::of(card)), view_(backend_.check(image)), mask_(mask),
          rowsInFrame_((mask != nullptr ? mask->regions() : 1) *
                       static_cast<std::size_t>(view_.format().channels)),
          rows_(view_.count() * rowsInFrame_) {
        if (room < rows_) {
            throw txs::Error(fmt::format("there are {} results, and room for {}; give one for each "
                                         "channel of each region of each frame",
                                         rows_, room));
        }
    }

    [[nodiscard]] const Strided& view() const { return view_; }
    [[nodiscard]] std::size_t rows() const { return rows_; }

    void add(const Field& field) {
        backend_.checkMemory(field.to, rows_ * field.bytes, 8, "the array of results");
        fields_.push_back(field);
    }

    /// By the card's own kernels.
    void measure(txs::Detail detail) const {
        txs::cuda::Device& device = backend_.device();
        std::optional<PlacedMask> placed;
        if (mask_ != nullptr) {
            placed.emplace(backend_, *mask_, device, view_.format().size());
        }
        const Frames frames(backend_, device, view_);
        frames.inRuns(!placed || !placed->moves(), [&](Run run, txs::Image& scratch) {
            const txs::device::Masks masks =
                placed ? placed->on(view_.view().firstFrame + run.first) : txs::device::Masks();
            std::vector<Field> fields = fields_;
            for (Field& field : fields) {
                field.to = static_cast<char*>(field.to) + run.first * rowsInFrame_ * field.bytes;
            }
            frames.inAnyOrder(run, scratch, [&](const txs::device::Frame& frame, ChannelMap order) {
                device.measureInto(frame, placed ? &masks : nullptr, detail, fields,
                                   order.reversed);
            });
        });
    }

    /// The packed values of one field, which the host has worked out.
    void send(std::size_t field, const void* values) const {
        constexpr std::size_t mostRows = 1 << 20;
        for (std::size_t first = 0; first < rows_; first += mostRows) {
            const ArrayShape shape{1, static_cast<int>(std::min(mostRows, rows_ - first)),
                                   static_cast<int>(fields_[field].bytes)};
            const std::size_t offset = first * fields_[field].bytes;
            upload(
                backend_,
                Strided({shape, static_cast<const char*>(values) + offset, packedStrides(shape)}),
                Strided({shape, static_cast<const char*>(fields_[field].to) + offset,
                         packedStrides(shape), Memory::Cuda}));
        }
    }

    /// Whole records, which `convert` makes if the host measures.
    template <typename Record, typename Convert>
    void asRecords(Record* to, txs::Detail detail, const Convert& convert) {
        add({0, sizeof(Record), to});
        txs::device::Device& worker = backend_.worker({&view_});
        if (&worker == &backend_.device()) {
            measure(detail);
            return;
        }
        std::vector<Record> records(rows_);
        Measuring(backend_, worker, view_, mask_, txs::measures::Columns::defaults(detail))
            .finish([&](std::size_t row, const txs::measures::Reading& reading) {
                records[row] = convert(*reading.totals);
            });
        send(0, records.data());
    }

private:
    CudaBackend& backend_;
    Strided view_;
    const Mask* mask_;
    std::size_t rowsInFrame_;
    std::size_t rows_;
    std::vector<Field> fields_;
};

/// Nothing for a column that the kernels' records lack.
std::optional<std::size_t> offsetInRecord(std::string_view column, bool floats, int ddof) {
    using Offset = std::optional<std::size_t>;
    return column == "count" ? Offset(offsetof(SumRecord, count))
           : column == "sum" ? (floats ? offsetof(SumRecord, sum) : offsetof(SumRecord, integerSum))
           : column == "mean"                ? offsetof(SumRecord, mean)
           : column == "min"                 ? offsetof(StatisticsRecord, min)
           : column == "max"                 ? offsetof(StatisticsRecord, max)
           : column == "stddev" && ddof == 0 ? Offset(offsetof(StatisticsRecord, stddev))
                                             : std::nullopt;
}

ChannelStatistics toStatistics(const txs::ChannelStatistics& totals) {
    return toInstalled(totals);
}

} // namespace

void Cuda::sum(const View& image, ChannelSum* results, std::size_t count) {
    translatingErrors([&] {
        CardResults(*this, image, nullptr, count).asRecords(results, txs::Detail::SumOnly, toSum);
    });
}

void Cuda::measure(const View& image, ChannelStatistics* results, std::size_t count) {
    translatingErrors([&] {
        CardResults(*this, image, nullptr, count)
            .asRecords(results, txs::Detail::Full, toStatistics);
    });
}

void Cuda::measure(const View& image, const Mask& mask, ChannelStatistics* results,
                   std::size_t count) {
    translatingErrors([&] {
        CardResults(*this, image, &mask, count).asRecords(results, txs::Detail::Full, toStatistics);
    });
}

void Cuda::figures(const View& image, const Mask* mask, const FigureRequest& request,
                   const std::vector<void*>& columns, std::size_t count) {
    CudaBackend& backend = CudaBackend::of(*this);
    backend.call([&] {
        CardResults results(*this, image, mask, count);
        const FigureWriter writer(request);
        const std::vector<txs::measures::Column>& each = writer.columns().each();
        if (columns.size() != each.size()) {
            throw txs::Error(fmt::format("there are {} columns, and {} arrays for them",
                                         each.size(), columns.size()));
        }
        const txs::ImageFormat& format = results.view().format();
        std::string lacking;
        for (std::size_t index = 0; index < each.size(); ++index) {
            const std::string& name = each[index].name;
            const auto offset = offsetInRecord(name, isFloating(format.type), request.ddof);
            results.add({offset.value_or(0), 8, columns[index]});
            if (!offset) {
                lacking += (lacking.empty() ? "" : ", ") + (name == "stddev" ? "ddof" : name);
            }
        }
        txs::device::Device& worker = backend.worker({&results.view()}, {.onlyOnHost = lacking});
        if (&worker == &backend.device()) {
            results.measure(mask != nullptr ? txs::Detail::Full : writer.columns().detail());
            return;
        }
        const Measuring measuring(backend, worker, results.view(), mask, writer.columns());
        Figures found = writer.blank(format, measuring.regions());
        found.columns = request.columns;
        measuring.finish([&](std::size_t row, const txs::measures::Reading& reading) {
            writer(found, row, reading);
        });
        std::vector<std::uint64_t> packed(results.rows());
        for (std::size_t index = 0; index < each.size(); ++index) {
            if (!found.copyColumn(index, packed.data())) {
                throw txs::Error("a sum is past 64 bits, so it cannot stay on the card; measure a "
                                 "copy on the host");
            }
            results.send(index, packed.data());
        }
    });
}

} // namespace texelscope
