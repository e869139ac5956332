#include "gl/totals.hpp"

#include <bit>
#include <cstring>

namespace txs::gl {
namespace {

// These match shaders/reduce/integers.glsl and shaders/reduce/floats.glsl.
struct IntegerRecord {
    std::uint64_t count;
    std::uint64_t sum;
    std::uint64_t squares;
    std::uint32_t invertedMin;
    std::uint32_t max;
};

struct FloatRecord {
    double sum;
    double distances;
    double squares;
    float origin;
    std::uint32_t count;
    std::int32_t least;
    std::int32_t greatest;
};

template <typename Record> Record recordAt(const MappedBuffer& records, std::size_t index) {
    Record record{};
    std::memcpy(&record, records.memory + index * sizeof record, sizeof record);
    return record;
}

ChannelStatistics fromRecord(const IntegerRecord& record, Detail detail, std::uint64_t pixels) {
    if (detail == Detail::SumOnly) {
        return {.count = pixels, .integerSum = record.sum};
    }
    if (record.count == 0) {
        return {};
    }
    return {.count = record.count,
            .integerSum = record.sum,
            .integerSquares = record.squares,
            .min = static_cast<double>(~record.invertedMin),
            .max = static_cast<double>(record.max)};
}

ChannelStatistics fromRecord(const FloatRecord& record, Detail detail) {
    ChannelStatistics statistics{.integral = false, .count = record.count, .floatSum = record.sum};
    if (detail == Detail::Full && record.count > 0) {
        const auto value = [](std::int32_t key) {
            return std::bit_cast<float>(key ^ ((key >> 31) & 0x7fffffff));
        };
        statistics.floatDeviations =
            record.squares - record.distances * record.distances / record.count;
        statistics.min = value(record.least);
        statistics.max = value(record.greatest);
    }
    return statistics;
}

} // namespace

ProgramSource Totals::kernel(int channels, const std::string& file) const {
    ProgramSource source{.defines = sampleDefines(type_, channels) +
                                    define("FULL_DETAIL", detail_ == Detail::Full ? 1 : 0)};
    if (type_ == SampleType::F32) {
        source.compute = {"reduce/floats.glsl", file};
    } else {
        source.compute = {"reduce/counters.glsl", "reduce/integers.glsl", file};
    }
    return source;
}

GLuint Totals::program(int channels, const std::string& file, const std::string& defines) const {
    ProgramSource source = kernel(channels, file);
    source.defines += defines;
    return resources_.groupProgram(std::move(source));
}

void Totals::addRecords(int channels) {
    channels_ = static_cast<std::uint32_t>(channels);
    records_ += channels_;
    for (std::uint32_t channel = 0; channel < channels_ && type_ == SampleType::F32; ++channel) {
        ranges_.push_back({partials_ + channel, 0, channels_});
    }
}

void Totals::startTile(const ImageTile& tile) {
    if (tile.area.x == 0 && tile.area.y == 0) {
        addRecords(tile.channels);
    }
}

std::uint32_t Totals::addGroups(std::uint32_t groups) {
    if (type_ != SampleType::F32) {
        return records_ - channels_;
    }
    for (std::uint32_t record = records_ - channels_; record < records_; ++record) {
        ranges_[record].count += groups;
    }
    return std::exchange(partials_, partials_ + groups * channels_);
}

std::size_t Totals::bytes() const {
    return type_ == SampleType::F32 ? partials_ * sizeof(FloatRecord)
                                    : records_ * sizeof(IntegerRecord);
}

Use Totals::prepare() {
    results_ = Buffers::zeros(bytes());
    return buffer(Access::Write, results_.name());
}

Collect<Statistics> Totals::read(std::uint64_t pixels) {
    return [results = resources_.readbackOf(results_.name(), bytes()), ranges = std::move(ranges_),
            records = records_, detail = detail_, pixels] {
        Statistics statistics(records);
        for (std::size_t index = 0; index < records && ranges.empty(); ++index) {
            statistics[index] =
                fromRecord(recordAt<IntegerRecord>(*results, index), detail, pixels);
        }
        for (std::size_t index = 0; index < ranges.size(); ++index) {
            const auto [first, count, step] = ranges[index];
            statistics[index].integral = false;
            for (std::size_t part = 0; part < count; ++part) {
                statistics[index].merge(
                    fromRecord(recordAt<FloatRecord>(*results, first + part * step), detail));
            }
        }
        return statistics;
    };
}

Collect<Statistics> joined(std::vector<Collect<Statistics>> passes) {
    if (passes.size() == 1) {
        return std::move(passes.front());
    }
    return [passes = std::move(passes)] {
        Statistics all;
        for (const Collect<Statistics>& pass : passes) {
            const Statistics records = pass();
            all.insert(all.end(), records.begin(), records.end());
        }
        return all;
    };
}

} // namespace txs::gl
