#include "finders/watershed.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

namespace txs::finders {
namespace {

std::uint32_t rootAmong(std::uint32_t* links, std::uint32_t at) {
    while (links[at] != at) {
        at = links[at] = links[links[at]];
    }
    return at;
}

/// For each hill, the others that are as high as it is, and as the pass between them.
class LevelNeighbours {
public:
    LevelNeighbours(std::span<const Pass> passes, std::span<const float> peaks)
        : ends_(peaks.size() + 1) {
        const auto eachWay = [&](const auto& take) {
            for (const Pass& pass : passes) {
                if (peaks[pass.one] == pass.height && peaks[pass.other] == pass.height) {
                    take(pass.one, pass.other);
                    take(pass.other, pass.one);
                }
            }
        };
        eachWay([&](std::uint32_t from, std::uint32_t) { ++ends_[from]; });
        std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
        others_.resize(ends_.back());
        eachWay([&](std::uint32_t from, std::uint32_t to) { others_[--ends_[from]] = to; });
    }

    [[nodiscard]] std::span<const std::uint32_t> of(std::uint32_t hill) const {
        return {others_.data() + ends_[hill], ends_[hill + 1] - ends_[hill]};
    }

private:
    std::vector<std::size_t> ends_;
    std::vector<std::uint32_t> others_;
};

/// Each pixel of a level ridge is a hill of its own. This links it towards the nearest higher
/// ground, so that a ridge between two peaks is shared at its middle, or else to the first of its
/// ridge. The order of the passes changes nothing.
void linkLevelHills(std::span<const Pass> passes, std::span<const float> peaks,
                    std::span<std::uint32_t> higher) {
    std::vector<std::uint32_t> steps(peaks.size());
    std::vector<std::uint32_t> reached;
    const auto reach = [&](std::uint32_t hill, std::uint32_t from, std::uint32_t count) {
        if (steps[hill] == 0) {
            steps[hill] = count;
            higher[hill] = from;
            reached.push_back(hill);
        } else if (steps[hill] == count) {
            higher[hill] = std::min(higher[hill], from);
        }
    };
    for (const Pass& pass : passes) {
        for (const auto& [from, to] : {std::pair(pass.one, pass.other), {pass.other, pass.one}}) {
            if (peaks[to] == pass.height && peaks[from] > pass.height) {
                reach(to, from, 1);
            }
        }
    }
    const LevelNeighbours neighbours(passes, peaks);
    std::size_t next = 0;
    for (std::uint32_t top = 0; next < reached.size() || top < peaks.size();) {
        if (next == reached.size()) {
            if (steps[top] == 0) {
                reach(top, top, 1);
            }
            ++top;
            continue;
        }
        const std::uint32_t from = reached[next++];
        for (const std::uint32_t to : neighbours.of(from)) {
            reach(to, from, steps[from] + 1);
        }
    }
}

} // namespace

std::vector<Basin> Watershed::basins(const SpanMask& pixels, std::span<const float> heights,
                                     const Apart& apart) {
    relief_.layOut(pixels);
    std::ranges::copy(heights, relief_.heights.begin());
    return flood(apart);
}

std::span<const float> Watershed::distances(const SpanMask& pixels, Size frame) {
    relief_.layOut(pixels);
    relief_.measureDistances(frame);
    return {relief_.heights.data(), relief_.count()};
}

std::vector<Basin> Watershed::ofDistance(const SpanMask& pixels, Size frame, const Apart& apart) {
    // Every pixel would be a hill.
    if (std::cmp_equal(pixels.count(), frame.area())) {
        return {{pixels, {0, 0, 1}, std::numeric_limits<float>::infinity()}};
    }
    distances(pixels, frame);
    return flood(apart);
}

void Watershed::numberHills() {
    std::uint32_t* const links = relief_.links.data();
    const std::uint32_t count = relief_.count();
    tops_.clear();
    // Going back shortens the ways that lead down the frame, and going forth those that lead up.
    for (std::uint32_t at = count; at-- > 0;) {
        const std::uint32_t next = links[at];
        if (next == at) {
            tops_.push_back(at);
        }
        links[at] = links[next];
    }
    if (tops_.size() == 1) {
        return;
    }
    for (std::uint32_t at = 0; at < count; ++at) {
        links[at] = rootAmong(links, links[links[at]]);
    }
    std::ranges::reverse(tops_);
    hills_.resize(std::max<std::size_t>(hills_.size(), count));
    for (std::uint32_t hill = 0; hill < tops_.size(); ++hill) {
        hills_[tops_[hill]] = hill;
    }
}

std::vector<std::uint32_t> Watershed::joinHills(const Apart& apart) {
    std::vector<std::uint32_t> higher(tops_.size());
    std::iota(higher.begin(), higher.end(), 0U);
    if (tops_.size() == 1) {
        return higher;
    }
    std::vector<float> peaks(tops_.size());
    std::ranges::transform(tops_, peaks.begin(),
                           [&](std::uint32_t top) { return relief_.heights[top]; });
    relief_.findPasses();
    std::vector<Pass>& passes = relief_.passes;
    for (Pass& pass : passes) {
        pass = {hills_[pass.one], hills_[pass.other], pass.height};
    }
    linkLevelHills(passes, peaks, higher);
    for (Pass& pass : passes) {
        const std::uint32_t one = rootAmong(higher.data(), pass.one);
        const std::uint32_t other = rootAmong(higher.data(), pass.other);
        pass = {std::min(one, other), std::max(one, other), pass.height};
    }
    std::erase_if(passes, [](const Pass& pass) { return pass.one == pass.other; });
    std::ranges::sort(passes, [](const Pass& a, const Pass& b) {
        return std::tie(b.height, a.one, a.other) < std::tie(a.height, b.one, b.other);
    });
    for (const Pass& pass : passes) {
        std::uint32_t high = rootAmong(higher.data(), pass.one);
        std::uint32_t low = rootAmong(higher.data(), pass.other);
        if (std::pair(peaks[high], low) < std::pair(peaks[low], high)) {
            std::swap(high, low);
        }
        if (high != low && !apart(peaks[low], pass.height)) {
            higher[low] = high;
        }
    }
    for (std::uint32_t hill = 0; hill < higher.size(); ++hill) {
        higher[hill] = rootAmong(higher.data(), hill);
    }
    return higher;
}

std::vector<Basin> Watershed::flood(const Apart& apart) {
    relief_.linkUphill();
    numberHills();
    const std::vector<std::uint32_t> higher = joinHills(apart);
    const std::span<const Span> spans = relief_.spans;
    const std::vector<std::uint32_t>& starts = relief_.starts;
    std::vector<Basin> found;
    std::vector<std::uint32_t> basinOf(higher.size());
    for (std::uint32_t hill = 0; hill < higher.size(); ++hill) {
        if (higher[hill] == hill) {
            const std::uint32_t top = tops_[hill];
            const auto at =
                static_cast<std::size_t>(std::ranges::upper_bound(starts, top) - starts.begin()) -
                1;
            const int x = spans[at].begin + static_cast<int>(top - starts[at]);
            basinOf[hill] = static_cast<std::uint32_t>(found.size());
            found.push_back({{}, {spans[at].y, x, x + 1}, relief_.heights[top]});
        }
    }
    if (found.size() == 1) {
        found.front().pixels.spans.assign(spans.begin(), spans.end());
        return found;
    }
    for (Basin& basin : found) {
        basin.pixels.spans.reserve(2 * spans.size() / found.size());
    }
    for (std::size_t at = 0; at < spans.size(); ++at) {
        const Span& span = spans[at];
        const std::uint32_t* const first = relief_.links.data() + starts[at];
        const std::uint32_t* const last = first + (span.end - span.begin);
        for (const std::uint32_t* from = first; from != last;) {
            const std::uint32_t top = *from;
            const int begin = span.begin + static_cast<int>(from - first);
            from = std::find_if(from + 1, last, [top](std::uint32_t link) { return link != top; });
            const int end = span.begin + static_cast<int>(from - first);
            std::vector<Span>& own = found[basinOf[higher[hills_[top]]]].pixels.spans;
            if (!own.empty() && own.back().y == span.y && own.back().end == begin) {
                own.back().end = end;
            } else {
                own.push_back({span.y, begin, end});
            }
        }
    }
    return found;
}

std::vector<SpanMask> pixelsOf(std::vector<Basin> basins) {
    std::vector<SpanMask> pixels;
    pixels.reserve(basins.size());
    for (Basin& basin : basins) {
        pixels.push_back(std::move(basin.pixels));
    }
    return pixels;
}

void forEachWithWatershed(std::size_t count, ThreadPool& pool,
                          const std::function<void(std::size_t, Watershed&)>& task) {
    const std::size_t shares = std::min(count, 4 * static_cast<std::size_t>(pool.threads()));
    pool.forEach(shares, [&](std::size_t share) {
        Watershed watershed;
        for (std::size_t at = count * share / shares; at < count * (share + 1) / shares; ++at) {
            task(at, watershed);
        }
    });
}

} // namespace txs::finders
