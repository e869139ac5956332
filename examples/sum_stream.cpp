// Sums a stream of frames on the GPU, with no window. A few are kept in flight, so the loop does
// not wait for the frame that it has just sent.

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <deque>

#include <texelscope/texelscope.hpp>

namespace ts = texelscope;

int main() try {
    constexpr int side = 512;
    ts::Gpu gpu = ts::Gpu::headless();
    std::vector<std::uint16_t> camera(std::size_t{side} * side);
    std::deque<ts::Pending<ts::Sums>> inFlight;
    std::uint64_t total = 0;
    const auto collect = [&] {
        total += inFlight.front().get().front().integerSum;
        inFlight.pop_front();
    };

    for (std::uint16_t frame = 0; frame < 200; ++frame) {
        std::fill(camera.begin(), camera.end(), frame);
        const ts::Image uploaded =
            gpu.upload({{side, side, ts::Channels::Grey, ts::SampleType::U16}, camera.data()});
        inFlight.push_back(gpu.sum(uploaded.texture()));
        while (!inFlight.empty() && (inFlight.front().ready() || inFlight.size() > 4)) {
            collect();
        }
    }
    while (!inFlight.empty()) {
        collect();
    }
    std::printf("The 200 frames sum to %" PRIu64 ".\n", total);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
