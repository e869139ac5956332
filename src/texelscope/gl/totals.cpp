#include "gl/totals.hpp"

#include <cstring>

#include "gl/plumbing/pass.hpp"

namespace txs::gl {
namespace {

// These match shaders/reduce/integers.glsl and shaders/reduce/moments.glsl.
struct IntegerRecord {
    std::uint64_t count;
    std::uint64_t sum;
    std::uint64_t squares;
    std::uint32_t invertedMin;
    std::uint32_t max;
};

struct FloatRecord {
    double count;
    double sum;
    double deviations;
    double min;
    double max;
};

std::size_t recordBytes(SampleType type) {
    return type == SampleType::F32 ? sizeof(FloatRecord) : sizeof(IntegerRecord);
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

ChannelStatistics fromRecord(const FloatRecord& record, Detail detail, std::uint64_t /*pixels*/) {
    ChannelStatistics statistics{.integral = false,
                                 .count = static_cast<std::uint64_t>(record.count),
                                 .floatSum = record.sum};
    if (detail == Detail::Full && statistics.count > 0) {
        statistics.floatDeviations = record.deviations;
        statistics.min = record.min;
        statistics.max = record.max;
    }
    return statistics;
}

} // namespace

void TotalsReadback::appendTo(std::vector<ChannelStatistics>& statistics) const {
    const auto append = [&](auto record) {
        for (std::size_t index = 0; index < records; ++index) {
            std::memcpy(&record, buffer->memory + index * sizeof record, sizeof record);
            statistics.push_back(fromRecord(record, detail, pixels));
        }
    };
    type == SampleType::F32 ? append(FloatRecord{}) : append(IntegerRecord{});
}

ProgramSource Totals::kernel(int channels, const std::string& file) const {
    ProgramSource source{.defines = sampleDefines(type_, channels) +
                                    define("FULL_DETAIL", detail_ == Detail::Full ? 1 : 0)};
    if (type_ == SampleType::F32) {
        source.compute = {"reduce/moments.glsl", "reduce/floats.glsl", file};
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

void Totals::prepare() {
    totals_ = resources_.buffer(records_ * recordBytes(type_));
    if (type_ == SampleType::F32) {
        mergeProgram_ =
            resources_.groupProgram({.defines = sampleDefines(type_, 1),
                                     .compute = {"reduce/moments.glsl", "reduce/merge.comp"}});
        partialsBuffer_ = resources_.buffer(partials_ * sizeof(FloatRecord));
        rangesBuffer_ = resources_.bufferOf(ranges_);
    }
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0,
                     (partialsBuffer_ ? partialsBuffer_ : totals_)->name());
}

void Totals::merge() const {
    if (type_ == SampleType::F32) {
        glUseProgram(mergeProgram_);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, rangesBuffer_->name());
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, totals_->name());
        dispatch(ranges_.size());
    }
}

TotalsReadback Totals::read(std::uint64_t pixels) {
    TotalsReadback readback{resources_.readbackOf(*totals_, records_ * recordBytes(type_)),
                            records_, type_, detail_, pixels};
    checkErrors("measuring an image");
    return readback;
}

} // namespace txs::gl
