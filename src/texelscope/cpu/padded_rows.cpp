#include "cpu/padded_rows.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/prefetch.hpp"

namespace txs::cpu {
namespace {

/// Last in, first out, so that each use gets the memory that it had before.
std::vector<Scratch>& spareMemory() {
    thread_local std::vector<Scratch> spare;
    return spare;
}

bool isNarrow(int width, const ImageFormat& format) {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(format.channels) <
           leastSamples;
}

} // namespace

int reflect(int position, int size) {
    if (position >= 0 && position < size) {
        return position;
    }
    const std::int64_t period = std::max<std::int64_t>(2 * (std::int64_t{size} - 1), 1);
    const std::int64_t distance = std::abs(position);
    const std::int64_t folded = distance < period ? distance : distance % period;
    return static_cast<int>(folded < size ? folded : period - folded);
}

// With an odd number of cache lines to a row, a column spreads over all of the cache's sets.
Lines::Lines(std::size_t count, std::size_t bytes)
    : stride_(wholeLines(bytes + leastSamples * sizeof(float)) | cacheLine) {
    if (std::vector<Scratch>& spare = spareMemory(); !spare.empty()) {
        memory_ = std::move(spare.back());
        spare.pop_back();
    }
    first_ = memory_.atLeast(count * stride_);
}

Lines::~Lines() {
    memory_.trim();
    spareMemory().push_back(std::move(memory_));
}

PaddedRows::PaddedRows(const Patch& input, const Rect& strip, int radius,
                       std::optional<std::byte> outside)
    : input_(input), outside_(outside), sampleBytes_(bytesPerSample(input.pixels.format.type)),
      samples_(static_cast<std::size_t>(strip.width + 2 * radius) *
               static_cast<std::size_t>(input.pixels.format.channels)),
      line_(1, bytes()) {
    const ImageFormat& format = input.pixels.format;
    const int left = strip.x - radius;
    const int right = strip.right() + radius;
    const int first = std::max(left, 0);
    const int end = std::max(std::min(right, input.frame.width), first);
    from_ = static_cast<std::size_t>(std::min(first, input.frame.width) - input.area.x) *
            format.pixelBytes();
    to_ = static_cast<std::size_t>(first - left) * format.pixelBytes();
    inside_ = static_cast<std::size_t>(end - first) * format.pixelBytes();
    asItLies_ = inside_ == bytes() && !isNarrow(strip.width, format);
    if (outside) {
        return;
    }
    reflections_.reserve(samples_ - inside_ / sampleBytes_);
    for (const auto& [begin, stop] : {std::pair{left, first}, {end, right}}) {
        for (int x = begin; x < stop; ++x) {
            const int source = reflect(x, input.frame.width) - input.area.x;
            for (int channel = 0; channel < format.channels; ++channel) {
                reflections_.push_back(
                    {static_cast<std::uint32_t>((x - left) * format.channels + channel),
                     static_cast<std::uint32_t>(source * format.channels + channel)});
            }
        }
    }
}

template <std::size_t Bytes>
void PaddedRows::copyReflected(const std::byte* row, std::byte* line) const {
    for (const Reflection sample : reflections_) {
        std::memcpy(line + sample.to * Bytes, row + sample.from * Bytes, Bytes);
    }
}

const std::byte* PaddedRows::row(int y, std::byte* line) const {
    if (asItLies_) {
        return input_.pixels.row(reflect(y, input_.frame.height) - input_.area.y) + from_;
    }
    copy(y, line);
    return line;
}

const std::byte* PaddedRows::later(int y) const {
    return input_.pixels.row(std::clamp(y - input_.area.y, 0, input_.area.height - 1)) + from_;
}

void PaddedRows::copy(int y, std::byte* line) const {
    const std::byte* source = input_.pixels.row(reflect(y, input_.frame.height) - input_.area.y);
    std::memcpy(line + to_, source + from_, inside_);
    if (outside_) {
        std::memset(line, static_cast<int>(*outside_), to_);
        std::memset(line + to_ + inside_, static_cast<int>(*outside_), bytes() - to_ - inside_);
    } else if (sampleBytes_ == 1) {
        copyReflected<1>(source, line);
    } else if (sampleBytes_ == 2) {
        copyReflected<2>(source, line);
    } else {
        copyReflected<4>(source, line);
    }
}

void PaddedRows::prefetch(int y) const {
    if (y >= input_.area.y && y < input_.area.bottom()) {
        for (std::size_t at = 0; at < inside_ + cacheLine - 1; at += cacheLine) {
            cpu::prefetch(input_.pixels.row(y - input_.area.y), from_ + at);
        }
    }
}

void forEachStrip(const Rect& area, MutableImageView output, int mostWidth,
                  const std::function<void(const Rect& strip, MutableImageView output)>& work) {
    const int even = divideRoundingUp(area.width, divideRoundingUp(area.width, mostWidth));
    const int width = divideRoundingUp(even, 64) * 64;
    for (int x = 0; x < area.width; x += width) {
        const Rect strip{x, 0, std::min(width, area.width - x), area.height};
        const MutableImageView part = output.crop(strip);
        if (isNarrow(strip.width, output.format)) {
            const Lines lines(static_cast<std::size_t>(area.height), 0);
            const MutableImageView roomy{part.format, lines.at(), lines.stride()};
            work(strip.moved(area.x, area.y), roomy);
            copyPixels(roomy, part);
        } else {
            work(strip.moved(area.x, area.y), part);
        }
    }
}

int widthInCache(std::size_t rows, std::size_t pixelBytes, int radius) {
    constexpr std::size_t cacheBytes = std::size_t{256} << 10;
    constexpr std::size_t mostRowBytes = std::size_t{8} << 10;
    const std::size_t rowBytes = std::min(cacheBytes / rows, mostRowBytes);
    return std::max({static_cast<int>(rowBytes / pixelBytes), 2 * radius, 64});
}

} // namespace txs::cpu
