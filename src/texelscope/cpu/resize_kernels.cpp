// Across rows, a resize is a weighted sum of vectors. Along a row, the samples of the result are
// grouped so that each group's inputs lie within one block of bytes, which a shuffle sorts into
// lanes. The next tap is the same shuffle, one pixel on. So no loop knows of channels.

#include "cpu/resize_kernels.hpp"

#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "cpu/dispatch.hpp"
#include "cpu/scratch.hpp"
#define HWY_TARGET_INCLUDE "cpu/resize_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/byte_blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// The lanes of a sum. Bytes with few taps are summed in 16 bits: samples are in 128ths and weights
/// in 16384ths, and each product loses one bit more. That is within 0.2 of a level.
using Fixed = std::int16_t;
constexpr int mostFixedTaps = 4;
/// Stands for both the sample and the sum where pixels are only copied.
using Copied = std::uint8_t;

/// Rows go along together, to share the reading of the groups.
constexpr std::size_t rowsAtOnce = 4;

template <typename Sum> Sum weightAs(float weight) {
    return static_cast<Sum>(isFloat<Sum> ? weight : std::nearbyint(weight * 16384));
}

struct Groups {
    /// Of the input's row, and of the result's.
    std::vector<std::size_t> from{};
    std::vector<std::size_t> to{};
    std::vector<std::uint8_t> shuffles{};
    /// For each vector of groups, a vector for each tap.
    std::vector<std::byte> weights{};
    std::size_t taps = 0;
    std::size_t pixelBytes = 0;
    /// The blocks pass the end of the input's row, which is too short to hold them.
    bool overread = false;
};

template <typename Sum>
Groups groupsFor(const cpu::Taps& taps, cpu::Taps::Range pixels, std::size_t channels,
                 std::size_t sampleBytes) {
    const cpu::Taps::Range read = taps.readBy(pixels);
    const int count = std::min(taps.most, read.end - read.begin);
    Groups groups{.taps = static_cast<std::size_t>(count), .pixelBytes = channels * sampleBytes};
    const auto firstOf = [&](int pixel) {
        return std::min(taps.rangeOf(pixel).begin, read.end - count);
    };
    const std::size_t starts =
        static_cast<std::size_t>(read.end - read.begin - count + 1) * groups.pixelBytes;
    groups.overread = starts < blockBytes;

    constexpr std::size_t room = blockBytes / sizeof(Sum);
    int pixel = pixels.begin;
    std::size_t channel = 0;
    for (std::size_t done = 0; pixel < pixels.end || groups.from.size() % blocksInVector != 0;) {
        const std::size_t block = groups.from.size() % blocksInVector;
        if (block == 0 && !std::is_same_v<Sum, Copied>) {
            groups.weights.resize(groups.weights.size() + groups.taps * sizeof(Floats));
        }
        std::array<std::size_t, room> places{};
        std::size_t low = SIZE_MAX;
        std::size_t high = 0;
        std::size_t size = 0;
        for (; size < room && pixel < pixels.end; ++size) {
            const int first = firstOf(pixel);
            const std::size_t place =
                static_cast<std::size_t>(first - read.begin) * groups.pixelBytes +
                channel * sampleBytes;
            if (std::max(high, place) - std::min(low, place) >= blockBytes) {
                break;
            }
            low = std::min(low, place);
            high = std::max(high, place);
            places[size] = place;
            if constexpr (!std::is_same_v<Sum, Copied>) {
                auto tap = static_cast<std::size_t>(taps.rangeOf(pixel).begin - first);
                Sum* lane = reinterpret_cast<Sum*>(groups.weights.data() + groups.weights.size()) -
                            groups.taps * lanes<Sum> + block * room + size;
                for (const float weight : taps.weightsOf(pixel)) {
                    lane[tap++ * lanes<Sum>] = weightAs<Sum>(weight);
                }
            }
            if (++channel == channels) {
                channel = 0;
                ++pixel;
            }
        }
        low = groups.overread ? 0 : std::min(low, starts - blockBytes);
        std::array<std::uint8_t, blockBytes> shuffle;
        shuffle.fill(0x80);
        for (std::size_t lane = 0; lane < size; ++lane) {
            for (std::size_t byte = 0; byte < sampleBytes; ++byte) {
                shuffle[lane * sizeof(Sum) + byte + (std::is_same_v<Sum, Fixed> ? 1 : 0)] =
                    static_cast<std::uint8_t>(places[lane] - low + byte);
            }
        }
        groups.shuffles.insert(groups.shuffles.end(), shuffle.begin(), shuffle.end());
        groups.from.push_back(low);
        groups.to.push_back(done * sizeof(Sum));
        done += size;
    }
    return groups;
}

using InputRows = std::array<const std::byte*, rowsAtOnce>;
using OutputRows = std::array<std::byte*, rowsAtOnce>;

template <typename T, typename Sum>
HWY_INLINE Vec<Sum> plusTap(Vec<Sum> sum, Vec<std::uint8_t> shuffled, Vec<Sum> weight) {
    if constexpr (std::is_same_v<Sum, Copied>) {
        return shuffled;
    } else if constexpr (std::is_same_v<Sum, Fixed>) {
        return sum + hn::MulFixedPoint15(as<Fixed>(hn::ShiftRight<1>(as<std::uint16_t>(shuffled))),
                                         weight);
    } else if constexpr (isFloat<T>) {
        // A sample of no weight may be NaN.
        return hn::MulAdd(hn::IfThenZeroElse(weight == all(0.0F), as<float>(shuffled)), weight,
                          sum);
    } else {
        return hn::MulAdd(hn::ConvertTo(Tag<float>(), as<std::int32_t>(shuffled)), weight, sum);
    }
}

/// It writes up to a block past each row's end. `lead` is the way to the rows that come next.
/// `Taps` is their number, or 0 for any.
template <typename T, typename Sum, std::size_t Taps>
void alongRows(const Groups& groups, const InputRows inputs, const OutputRows outputs,
               std::size_t lead) {
    constexpr bool copies = std::is_same_v<Sum, Copied>;
    const Sum* weights = reinterpret_cast<const Sum*>(groups.weights.data());
    const std::uint8_t* shuffles = groups.shuffles.data();
    const std::size_t* const end = groups.from.data() + groups.from.size();
    const std::size_t* to = groups.to.data();
    const std::size_t taps = Taps > 0 ? Taps : groups.taps;
    const std::size_t pixel = groups.pixelBytes;
    for (const std::size_t* from = groups.from.data(); from != end;
         from += blocksInVector, to += blocksInVector, shuffles += sizeof(Floats)) {
        const auto shuffle = load(shuffles);
        Vec<Sum> sums[rowsAtOnce];
        HWY_UNROLL(4)
        for (std::size_t row = 0; row < rowsAtOnce; ++row) {
            prefetch(inputs[row] + *from, lead);
            sums[row] = all(Sum{0});
        }
        std::size_t offsets[blocksInVector];
        std::copy_n(from, blocksInVector, offsets);
        HWY_UNROLL(2)
        for (std::size_t tap = 0; tap < taps; ++tap) {
            const Vec<Sum> weight = copies ? sums[0] : load(weights);
            weights += copies ? 0 : lanes<Sum>;
            HWY_UNROLL(4)
            for (std::size_t row = 0; row < rowsAtOnce; ++row) {
                sums[row] = plusTap<T, Sum>(
                    sums[row], hn::TableLookupBytesOr0(loadBlocks(inputs[row], offsets), shuffle),
                    weight);
            }
            for (std::size_t& offset : offsets) {
                offset += pixel;
            }
        }
        std::copy_n(to, blocksInVector, offsets);
        const bool full = offsets[blocksInVector - 1] - offsets[0] == sizeof(Floats) - blockBytes;
        HWY_UNROLL(4)
        for (std::size_t row = 0; row < rowsAtOnce; ++row) {
            full ? store(sums[row], reinterpret_cast<Sum*>(outputs[row] + offsets[0]))
                 : storeBlocks(as<std::uint8_t>(sums[row]), outputs[row], offsets);
        }
    }
}

struct RowTap {
    const std::byte* row;
    float weight;
    Fixed fixed;
};

/// The samples that `acrossRows` takes at a time, and the fewest that a row may have.
constexpr std::size_t vectorsInStride = 4;
constexpr std::size_t shortestRow = vectorsInStride * lanes<Fixed>;

template <typename In, typename Out, typename Taps>
HWY_INLINE void sumRows(const Taps taps, std::size_t samples, std::byte* into, std::size_t lead) {
    constexpr bool fixed = std::is_same_v<In, Fixed>;
    using Sum = std::conditional_t<fixed, Fixed, float>;
    constexpr std::size_t stride = vectorsInStride * lanes<Sum>;
    for (std::size_t next = 0; next < samples; next += stride) {
        const std::size_t first = std::min(next, samples - stride);
        Vec<Sum> sums[vectorsInStride];
        HWY_UNROLL(4)
        for (Vec<Sum>& sum : sums) {
            sum = all(Sum{0});
        }
        HWY_UNROLL(2)
        for (const RowTap& tap : taps) {
            const In* input = reinterpret_cast<const In*>(tap.row) + first;
            for (std::size_t line = 0; lead != 0 && line < stride * sizeof(In); line += 64) {
                prefetch(input, lead + line);
            }
            HWY_UNROLL(4)
            for (std::size_t i = 0; i < vectorsInStride; ++i) {
                if constexpr (fixed) {
                    sums[i] += hn::MulFixedPoint15(load(input + i * lanes<Sum>), all(tap.fixed));
                } else {
                    sums[i] =
                        hn::MulAdd(loadFloats(input + i * lanes<Sum>), all(tap.weight), sums[i]);
                }
            }
        }
        Out* output = reinterpret_cast<Out*>(into) + first;
        HWY_UNROLL(4)
        for (std::size_t i = 0; i < vectorsInStride; ++i) {
            if constexpr (fixed) {
                const auto odd = hn::ShiftRight<5>(sums[i]) & all<Fixed>(1);
                const hn::Rebind<Out, Tag<Fixed>> narrow;
                hn::StoreU(hn::DemoteTo(narrow, hn::ShiftRight<5>(sums[i] + odd + all<Fixed>(15))),
                           narrow, output + i * lanes<Sum>);
            } else {
                storeFloats(sums[i], output + i * lanes<Sum>);
            }
        }
    }
}

template <typename In, typename Out>
void acrossRows(std::span<const RowTap> taps, std::size_t samples, std::byte* into,
                std::size_t lead) {
    taps.size() == 2 && lead == 0 ? sumRows<In, Out>(std::array{taps[0], taps[1]}, samples, into, 0)
                                  : sumRows<In, Out>(taps, samples, into, lead);
}

void copyRow(std::span<const RowTap> taps, std::size_t bytes, std::byte* into, std::size_t) {
    std::memcpy(into, taps.front().row, bytes);
}

class Resizer {
public:
    Resizer(const ImageFormat& input, std::shared_ptr<const cpu::ResizeTaps> taps)
        : taps_(std::move(taps)) {
        const int along = taps_->columns.most;
        const int across = taps_->rows.most;
        channels_ = static_cast<std::size_t>(input.channels);
        if (along == 1 && across == 1) {
            channels_ = input.pixelBytes();
            use<Copied, Copied>(copyRow);
            return;
        }
        if (input.type == SampleType::U8 && std::max(along, across) <= mostFixedTaps) {
            use<std::uint8_t, Fixed>(acrossRows<Fixed, std::uint8_t>);
            return;
        }
        // For each sample of the result, in taps across rows. One along a row costs about three.
        const double rowsRead = std::min<double>(
            across, 1.0 * input.height / static_cast<double>(taps_->rows.ranges.size()));
        const double columnsRead =
            1.0 * input.width / static_cast<double>(taps_->columns.ranges.size());
        const bool acrossFirst =
            columnsRead * across + 3 * along + 3 < rowsRead * 3 * along + across;
        withSampleType(input.type, [&]<typename T>(T) {
            first_ = acrossFirst ? acrossRows<T, float> : nullptr;
            // NOLINTNEXTLINE(bugprone-branch-clone): they are the same only for floats
            acrossFirst ? use<float, float>(acrossRows<float, T>)
                        : use<T, float>(acrossRows<float, T>);
        });
    }

    void run(const cpu::Patch& input, const Rect& area, MutableImageView output) {
        const cpu::Taps& rows = taps_->rows;
        const cpu::Taps::Range columns{area.x, area.right()};
        const cpu::Taps::Range read = taps_->columns.readBy(columns);
        const std::shared_ptr<const Groups> shared = groupsOf(columns);
        const Groups& groups = *shared;
        const auto inputRow = [&](int y) { return input.at({read.begin, y, 1, 1}).data; };
        const std::size_t samplesRead = static_cast<std::size_t>(read.end - read.begin) * channels_;
        const std::size_t bytesRead =
            static_cast<std::size_t>(read.end - read.begin) * output.format.pixelBytes();
        const std::size_t samples = static_cast<std::size_t>(area.width) * channels_;

        // What goes along is the input's rows that have weight, or else the output's.
        std::vector<int> turns;
        for (int y = area.y; y < area.bottom(); ++y) {
            const cpu::Taps::Range range = first_ ? cpu::Taps::Range{y, y + 1} : rows.rangeOf(y);
            for (int row = turns.empty() ? range.begin : std::max(range.begin, turns.back() + 1);
                 row < range.end; ++row) {
                turns.push_back(row);
            }
        }
        const auto roomFor = [&](std::size_t count, std::size_t bytes) {
            return cpu::wholeLines(std::max(count, shortestRow) * bytes) + cpu::cacheLine;
        };
        const std::size_t kept = static_cast<std::size_t>(first_ ? 1 : rows.most) + rowsAtOnce - 1;
        const std::size_t sumBytes = roomFor(samples, sumBytes_);
        const std::size_t stagedBytes =
            first_ || groups.overread ? roomFor(samplesRead, sizeof(float)) : 0;
        constexpr std::size_t shortBytes = shortestRow * sizeof(float);
        const std::size_t shortRows =
            samplesRead < shortestRow ? static_cast<std::size_t>(rows.most) : 0;
        thread_local cpu::Scratch scratch;
        std::byte* const sums = scratch.atLeast(kept * sumBytes + rowsAtOnce * stagedBytes +
                                                (1 + shortRows) * shortBytes);
        std::byte* const staged = sums + kept * sumBytes;
        std::byte* const spare = staged + rowsAtOnce * stagedBytes;

        std::vector<RowTap> taps;
        const auto weigh = [&](int y, const auto& rowAt) {
            taps.clear();
            int row = rows.rangeOf(y).begin;
            for (const float weight : rows.weightsOf(y)) {
                if (weight != 0) {
                    taps.push_back({rowAt(row), weight, weightAs<Fixed>(weight)});
                }
                ++row;
            }
        };
        const auto prepare = [&](int turn, std::byte* stage) -> const std::byte* {
            if (first_ == nullptr) {
                return groups.overread
                           ? static_cast<std::byte*>(std::memcpy(stage, inputRow(turn), bytesRead))
                           : inputRow(turn);
            }
            weigh(turn, inputRow);
            for (std::size_t tap = 0; shortRows > 0 && tap < taps.size(); ++tap) {
                taps[tap].row = static_cast<std::byte*>(
                    std::memcpy(spare + (1 + tap) * shortBytes, taps[tap].row, bytesRead));
            }
            const int step =
                rows.rangeOf(std::min(turn + 1, area.bottom() - 1)).end - rows.rangeOf(turn).end;
            first_(taps, std::max(samplesRead, shortestRow), stage,
                   static_cast<std::size_t>(step) * input.pixels.stride);
            return stage;
        };
        std::size_t done = 0;
        const auto goAlong = [&] {
            InputRows inputs;
            OutputRows outputs;
            for (std::size_t row = 0; row < rowsAtOnce; ++row) {
                inputs[row] = done + row < turns.size()
                                  ? prepare(turns[done + row], staged + row * stagedBytes)
                                  : inputs[0];
                outputs[row] = sums + (done + row) % kept * sumBytes;
            }
            const int step =
                first_ ? 0 : turns[std::min(done + rowsAtOnce, turns.size() - 1)] - turns[done];
            (groups.taps == 2 ? alongPairs_ : along_)(
                groups, inputs, outputs, static_cast<std::size_t>(step) * input.pixels.stride);
            done += rowsAtOnce;
        };

        std::size_t last = 0;
        for (int y = area.y; y < area.bottom(); ++y) {
            const int lastRow = first_ ? y : rows.rangeOf(y).end - 1;
            while (turns[last] < lastRow) {
                ++last;
            }
            while (done <= last) {
                goAlong();
            }
            const auto sumOf = [&](int row) {
                return sums + (last - static_cast<std::size_t>(lastRow - row)) % kept * sumBytes;
            };
            first_ ? taps.assign(1, {sumOf(y), 1, 0}) : weigh(y, sumOf);
            std::byte* into = output.row(y - area.y);
            last_(taps, std::max(samples, shortestRow), samples < shortestRow ? spare : into, 0);
            if (samples < shortestRow) {
                std::memcpy(into, spare, output.format.rowBytes());
            }
        }
        scratch.trim();
    }

private:
    using Across = void (*)(std::span<const RowTap>, std::size_t, std::byte*, std::size_t);

    template <typename T, typename Sum> void use(Across last) {
        if constexpr (std::is_same_v<Sum, Copied>) {
            along_ = alongPairs_ = alongRows<T, Sum, 1>;
        } else {
            along_ = alongRows<T, Sum, 0>;
            alongPairs_ = alongRows<T, Sum, 2>;
        }
        group_ = groupsFor<Sum>;
        last_ = last;
        sampleBytes_ = sizeof(T);
        sumBytes_ = sizeof(Sum);
    }

    /// Tiles lie above each other, so few are made, unless they are those of scattered regions.
    std::shared_ptr<const Groups> groupsOf(cpu::Taps::Range columns) {
        constexpr std::size_t mostKept = 256;
        const std::scoped_lock lock(mutex_);
        if (groups_.size() > mostKept) {
            groups_.clear();
        }
        std::shared_ptr<const Groups>& kept = groups_[{columns.begin, columns.end}];
        if (!kept) {
            kept =
                std::make_shared<Groups>(group_(taps_->columns, columns, channels_, sampleBytes_));
        }
        return kept;
    }

    std::shared_ptr<const cpu::ResizeTaps> taps_;
    /// Null if the rows go along first.
    Across first_ = nullptr;
    decltype(&alongRows<float, float, 0>) along_ = nullptr;
    decltype(along_) alongPairs_ = nullptr;
    Across last_ = nullptr;
    decltype(&groupsFor<float>) group_ = nullptr;
    std::size_t channels_ = 0;
    std::size_t sampleBytes_ = 0;
    std::size_t sumBytes_ = 0;
    std::mutex mutex_;
    std::map<std::pair<int, int>, std::shared_ptr<const Groups>> groups_;
};

cpu::AreaKernel resizer(const ImageFormat& input, std::shared_ptr<const cpu::ResizeTaps> taps) {
    return [kernel = std::make_shared<Resizer>(input, std::move(taps))](
               std::span<const cpu::Patch> inputs, const Rect& area, MutableImageView output) {
        kernel->run(inputs.front(), area, output);
    };
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

AreaKernel resizeKernel(const ImageFormat& input, std::shared_ptr<const ResizeTaps> taps) {
    const auto halves = [](const Taps& axis, int side) {
        return axis.most == 2 && std::cmp_equal(side, 2 * axis.ranges.size());
    };
    if (halves(taps->columns, input.width) && halves(taps->rows, input.height) &&
        input.channels <= 4) {
        return halvingKernel(input.type);
    }
    return TXS_DISPATCH(resizer)(input, std::move(taps));
}

} // namespace txs::cpu
#endif
