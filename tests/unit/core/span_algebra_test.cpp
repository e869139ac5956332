#include "core/span_algebra.hpp"

#include <functional>
#include <random>

#include <gtest/gtest.h>

namespace txs::test {
namespace {

constexpr Size algebraFrame{23, 17};

SpanMask maskWhere(const std::function<bool(int, int)>& inside) {
    std::vector<Span> spans;
    for (int y = 0; y < algebraFrame.height; ++y) {
        for (int x = 0; x < algebraFrame.width; ++x) {
            spans.push_back({y, x, x + (inside(x, y) ? 1 : 0)});
        }
    }
    return SpanMask::fromSpans(spans);
}

TEST(SpanAlgebra, AgreesWithALoopOverPixels) {
    std::mt19937 random(5);
    const auto near = [](const SpanMask& mask, int x, int y, int reach = 0) {
        return !mask.clipped({x - reach, y - reach, 2 * reach + 1, 2 * reach + 1}).spans.empty();
    };
    for (int round = 0; round < 100; ++round) {
        const SpanMask a = maskWhere([&](int, int) { return random() % 4 != 0; });
        const SpanMask b = maskWhere([&](int, int) { return random() % (2 + 3 * round) == 0; });
        const int reach = round % 20;
        ASSERT_EQ(without(a, b),
                  maskWhere([&](int x, int y) { return near(a, x, y) && !near(b, x, y); }));
        ASSERT_EQ(overlap(b, a),
                  maskWhere([&](int x, int y) { return near(a, x, y) && near(b, x, y); }));
        ASSERT_EQ(widened(b, reach, algebraFrame),
                  maskWhere([&](int x, int y) { return near(b, x, y, reach); }));
    }
}

} // namespace
} // namespace txs::test
