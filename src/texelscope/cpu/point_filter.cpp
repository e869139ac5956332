#include "cpu/point_filter.hpp"

#include <algorithm>

namespace txs::cpu {
namespace {

constexpr std::size_t bytesPerRun = std::size_t{256} << 10;
constexpr std::size_t mostCachedBytes = std::size_t{24} << 20;

void forEachRun(ImageView input, MutableImageView output, ThreadPool& pool,
                void (*kernel)(const Run&), std::span<const float> parameters) {
    const ImageFormat& format = input.format;
    const bool packed = input.contiguous() && output.contiguous();
    const auto area = static_cast<std::size_t>(format.size().area());
    const std::size_t rowPixels = packed ? area : static_cast<std::size_t>(format.width);
    // A multiple of 64 pixels, so that every run of a packed image starts on a cache line.
    const std::size_t taskPixels = (bytesPerRun / format.pixelBytes() / 64 + 1) * 64;
    pool.forEach((area + taskPixels - 1) / taskPixels, [&](std::size_t task) {
        const std::size_t end = std::min(area, (task + 1) * taskPixels);
        for (std::size_t pixel = task * taskPixels; pixel < end;) {
            const auto y = static_cast<int>(pixel / rowPixels);
            const std::size_t x = pixel % rowPixels;
            const Run run{.input = input.row(y) + x * format.pixelBytes(),
                          .output = output.row(y) + x * output.format.pixelBytes(),
                          .pixels = std::min(end - pixel, rowPixels - x),
                          .format = format,
                          .parameters = parameters,
                          .bypassCache = format.bytes() + output.format.bytes() > mostCachedBytes};
            kernel(run);
            pixel += run.pixels;
        }
    });
}

} // namespace

decltype(FilterPlan::cpu) pointFilter(void (*kernel)(const Run&), std::vector<float> parameters) {
    return [kernel, parameters = std::move(parameters)](ImageView input, MutableImageView output,
                                                        ThreadPool& pool) {
        forEachRun(input, output, pool, kernel, parameters);
    };
}

} // namespace txs::cpu
