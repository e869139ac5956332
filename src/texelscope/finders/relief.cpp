#include "finders/relief.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/error.hpp"
#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "finders/relief.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

using finders::Relief;

// An object's runs are short, so wider vectors would be mostly empty.
constexpr hn::CappedTag<float, 8> heightTag;
constexpr hn::RebindToUnsigned<decltype(heightTag)> linkTag;
constexpr int reliefLanes = static_cast<int>(hn::MaxLanes(heightTag));
/// Past any distance in a frame.
constexpr float farAway = 0x1p31F;
constexpr std::uint32_t noLink = std::numeric_limits<std::uint32_t>::max();

/// Three rows of the box, which hold `outside` wherever the mask has no pixel.
template <typename T> class SpreadRows {
public:
    SpreadRows(const Relief& relief, std::vector<T>& memory, T outside)
        : relief_(relief), stride_(static_cast<std::size_t>(relief.box.width) + 2 * Relief::slack),
          outside_(outside) {
        memory.assign(3 * stride_, outside);
        first_ = memory.data() + 1;
    }

    /// At a span's first pixel, in a row from -1.
    [[nodiscard]] HWY_INLINE T* at(int row, const Span& span) const {
        return first_ + static_cast<std::size_t>(row + 3) % 3 * stride_ +
               (span.begin - relief_.box.x);
    }

    /// `values(span, index of its first pixel, x)` gives a vector. A row takes the place of the
    /// one that was three before it, going by `step`.
    template <typename Values> HWY_INLINE void put(int row, int step, const Values& values) {
        const auto none = hn::Set(tag, outside_);
        eachSpan(row - 3 * step, [&](const Span& span, std::uint32_t) HWY_ATTR {
            T* into = at(row, span);
            for (int x = 0; x < span.end - span.begin; x += reliefLanes) {
                hn::StoreU(none, tag, into + x);
            }
        });
        eachSpan(row, [&](const Span& span, std::uint32_t start) HWY_ATTR {
            T* into = at(row, span);
            const int length = span.end - span.begin;
            for (int x = 0; x < length; x += reliefLanes) {
                hn::StoreU(values(span, start, x), tag, into + x);
            }
            hn::StoreU(none, tag, into + length);
        });
    }

    HWY_INLINE void copy(int row, const T* packed) {
        put(row, 1, [&](const Span&, std::uint32_t start, int x) HWY_ATTR {
            return hn::LoadU(tag, packed + start + x);
        });
    }

    template <typename Take> HWY_INLINE void eachSpan(int row, const Take& take) const {
        if (row >= 0 && row < relief_.box.height) {
            const std::uint32_t* ends = relief_.rows.data() + row;
            for (std::uint32_t span = ends[0], end = ends[1]; span < end; ++span) {
                take(relief_.spans[span], relief_.starts[span]);
            }
        }
    }

private:
    static constexpr hn::Rebind<T, decltype(heightTag)> tag{};

    const Relief& relief_;
    std::size_t stride_;
    T outside_;
    T* first_ = nullptr;
};

/// The least of (x - i)² + columns[i]² over i, by the lower envelope of those parabolas.
void nearestAlongLongRun(float* run, int length, bool closedLeft, bool closedRight) {
    struct Parabola {
        std::int64_t x;
        std::int64_t square;
        /// Where it starts to be the lowest.
        std::int64_t from;
        [[nodiscard]] std::int64_t at(std::int64_t place) const {
            return (place - x) * (place - x) + square;
        }
    };
    std::vector<Parabola> lowest;
    lowest.reserve(static_cast<std::size_t>(length) + 2);
    for (int x = closedLeft ? -1 : 0; x < length + (closedRight ? 1 : 0); ++x) {
        const auto column = static_cast<std::int64_t>(x < 0 || x == length ? 0 : run[x]);
        Parabola next{x, column * column, 0};
        while (!lowest.empty() &&
               lowest.back().at(lowest.back().from) >= next.at(lowest.back().from)) {
            lowest.pop_back();
        }
        if (!lowest.empty()) {
            next.from = (next.at(0) - lowest.back().at(0)) / (2 * (x - lowest.back().x)) + 1;
        }
        if (next.from < length) {
            lowest.push_back(next);
        }
    }
    for (int x = length - 1; x >= 0; --x) {
        if (x < lowest.back().from) {
            lowest.pop_back();
        }
        run[x] = std::sqrt(static_cast<float>(lowest.back().at(x)));
    }
}

/// From the distances along the columns of a run, to those in any direction.
HWY_INLINE void nearestAlongRun(float* run, int length, bool closedLeft, bool closedRight) {
    // Trying every column in reach is the faster way up to here.
    constexpr int mostReach = 64;
    constexpr int mostLength = 4 * mostReach;
    if (length > mostLength || !closedLeft || !closedRight) {
        nearestAlongLongRun(run, length, closedLeft, closedRight);
        return;
    }
    float padded[mostLength + 2 * (mostLength / 2 + Relief::slack)];
    float* squares = padded + mostLength / 2 + Relief::slack;
    const auto zero = hn::Zero(heightTag);
    const int half = (length + 1) / 2;
    for (int x = 0; x < half; x += reliefLanes) {
        hn::StoreU(zero, heightTag, squares - x - reliefLanes);
    }
    auto most = zero;
    for (int x = 0; x < length; x += reliefLanes) {
        const auto column =
            hn::IfThenElseZero(hn::FirstN(heightTag, static_cast<std::size_t>(length - x)),
                               hn::LoadU(heightTag, run + x));
        most = hn::Max(most, column);
        hn::StoreU(hn::Mul(column, column), heightTag, squares + x);
    }
    for (int x = 0; x < half + reliefLanes; x += reliefLanes) {
        hn::StoreU(zero, heightTag, squares + length + x);
    }
    const int reach = static_cast<int>(
        std::min(hn::GetLane(hn::MaxOfLanes(heightTag, most)), static_cast<float>(half)));
    if (reach > mostReach) {
        nearestAlongLongRun(run, length, true, true);
        return;
    }
    const auto after = hn::LoadU(heightTag, run + length);
    for (int x = 0; x < length; x += reliefLanes) {
        auto best = hn::LoadU(heightTag, squares + x);
        for (int step = 1; step <= reach; ++step) {
            const auto nearer = hn::Min(hn::LoadU(heightTag, squares + x - step),
                                        hn::LoadU(heightTag, squares + x + step));
            best =
                hn::Min(best, hn::Add(nearer, hn::Set(heightTag, static_cast<float>(step * step))));
        }
        hn::StoreU(hn::Sqrt(best), heightTag, run + x);
    }
    hn::StoreU(after, heightTag, run + length);
}

void reliefDistances(Relief& relief, Size frame) {
    float* const heights = relief.heights.data();
    const int rows = relief.box.height;
    for (const int step : {1, -1}) {
        SpreadRows<float> columns(relief, relief.heightRows, 0);
        for (int row = step > 0 ? 0 : rows - 1; row >= 0 && row < rows; row += step) {
            const int before = relief.box.y + row - step;
            const auto gain =
                hn::Set(heightTag, before < 0 || before == frame.height ? farAway : 1);
            columns.put(row, step, [&](const Span& span, std::uint32_t start, int x) HWY_ATTR {
                const auto length =
                    hn::Add(hn::LoadU(heightTag, columns.at(row - step, span) + x), gain);
                float* into = heights + start + x;
                if (step > 0) {
                    hn::StoreU(length, heightTag, into);
                    return length;
                }
                // The next run's heights are kept.
                const auto own =
                    hn::FirstN(heightTag, static_cast<std::size_t>(span.end - span.begin - x));
                const auto down = hn::LoadU(heightTag, into);
                hn::StoreU(hn::IfThenElse(own, hn::Min(length, down), down), heightTag, into);
                return length;
            });
        }
    }
    for (std::size_t at = 0; at < relief.spans.size(); ++at) {
        const Span& span = relief.spans[at];
        nearestAlongRun(heights + relief.starts[at], span.end - span.begin, span.begin > 0,
                        span.end < frame.width);
    }
}

void reliefLinks(Relief& relief) {
    SpreadRows<float> heights(relief, relief.heightRows, -std::numeric_limits<float>::infinity());
    SpreadRows<std::uint32_t> places(relief, relief.linkRows, noLink);
    std::uint32_t* const links = relief.links.data();
    const auto lanes = hn::Iota(linkTag, 0);
    for (int row = -1; row < relief.box.height; ++row) {
        heights.copy(row + 1, relief.heights.data());
        places.put(row + 1, 1, [&](const Span&, std::uint32_t start, int x) HWY_ATTR {
            return hn::Add(lanes, hn::Set(linkTag, start + static_cast<std::uint32_t>(x)));
        });
        heights.eachSpan(row, [&](const Span& span, std::uint32_t start) HWY_ATTR {
            const float* const height[] = {heights.at(row - 1, span), heights.at(row, span),
                                           heights.at(row + 1, span)};
            const std::uint32_t* const place[] = {places.at(row - 1, span), places.at(row, span),
                                                  places.at(row + 1, span)};
            for (int x = 0; x < span.end - span.begin; x += reliefLanes) {
                auto best = hn::LoadU(heightTag, height[1] + x);
                auto link = hn::LoadU(linkTag, place[1] + x);
                const auto look = [&](int dx, int line) HWY_ATTR {
                    const auto there = hn::LoadU(heightTag, height[line] + x + dx);
                    link = hn::IfThenElse(hn::RebindMask(linkTag, hn::Gt(there, best)),
                                          hn::LoadU(linkTag, place[line] + x + dx), link);
                    best = hn::Max(best, there);
                };
                // Of equal ones, those at the sides are the steeper.
                look(0, 0), look(-1, 1), look(1, 1), look(0, 2);
                look(-1, 0), look(1, 0), look(-1, 2), look(1, 2);
                hn::StoreU(link, linkTag, links + start + x);
            }
        });
    }
}

void reliefPasses(Relief& relief) {
    SpreadRows<float> heights(relief, relief.heightRows, 0);
    SpreadRows<std::uint32_t> links(relief, relief.linkRows, noLink);
    std::vector<finders::Pass>& passes = relief.passes;
    passes.clear();
    const auto none = hn::Set(linkTag, noLink);
    for (int row = 0; row < relief.box.height; ++row) {
        heights.copy(row, relief.heights.data());
        links.copy(row, relief.links.data());
        links.eachSpan(row, [&](const Span& span, std::uint32_t) HWY_ATTR {
            const std::uint32_t* const link[] = {links.at(row - 1, span), links.at(row, span)};
            const float* const height[] = {heights.at(row - 1, span), heights.at(row, span)};
            const int length = span.end - span.begin;
            for (int x = 0; x < length; x += reliefLanes) {
                const auto own = hn::LoadU(linkTag, link[1] + x);
                const auto inSpan = hn::FirstN(linkTag, static_cast<std::size_t>(length - x));
                const auto look = [&](int dx, int line) HWY_ATTR {
                    const auto there = hn::LoadU(linkTag, link[line] + x + dx);
                    const auto differs =
                        hn::AndNot(hn::Or(hn::Eq(there, own), hn::Eq(there, none)), inSpan);
                    std::uint8_t bits[8];
                    hn::StoreMaskBits(linkTag, differs, bits);
                    for (unsigned rest = bits[0]; rest != 0; rest &= rest - 1) {
                        const int at = x + std::countr_zero(rest);
                        const auto [one, other] = std::minmax(link[1][at], link[line][at + dx]);
                        const float level = std::min(height[1][at], height[line][at + dx]);
                        if (passes.empty() || passes.back().one != one ||
                            passes.back().other != other) {
                            passes.push_back({one, other, level});
                        }
                        passes.back().height = std::max(passes.back().height, level);
                    }
                };
                look(-1, 1), look(-1, 0), look(0, 0), look(1, 0);
            }
        });
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::finders {

void Relief::layOut(const SpanMask& mask) {
    spans = mask.spans;
    box = mask.bounds();
    starts.resize(spans.size() + 1);
    rows.assign(static_cast<std::size_t>(box.height) + 1, 0);
    std::size_t total = 0;
    for (std::size_t at = 0; at < spans.size(); ++at) {
        starts[at] = static_cast<std::uint32_t>(total);
        total += static_cast<std::size_t>(spans[at].end - spans[at].begin);
        ++rows[static_cast<std::size_t>(spans[at].y - box.y) + 1];
    }
    if (total >= std::size_t{1} << 31) {
        throw Error("an object is past the limit of 2^31 pixels that can be split; crop it");
    }
    starts.back() = static_cast<std::uint32_t>(total);
    std::partial_sum(rows.begin(), rows.end(), rows.begin());
    heights.resize(std::max(heights.size(), total + slack));
    links.resize(heights.size());
}

void Relief::measureDistances(Size frame) {
    TXS_DISPATCH(reliefDistances)(*this, frame);
}

void Relief::linkUphill() {
    TXS_DISPATCH(reliefLinks)(*this);
}

void Relief::findPasses() {
    TXS_DISPATCH(reliefPasses)(*this);
}

} // namespace txs::finders
#endif
