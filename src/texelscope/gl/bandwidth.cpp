#include <algorithm>

#include "gl/operations.hpp"

namespace txs::gl {
namespace {

/// The best of a few runs, each long enough to hide the wait for the GPU.
template <typename Copy> double bestRate(std::size_t bytes, int repeats, Copy&& copy) {
    double best = 0;
    for (int run = 0; run < 4; ++run) {
        glFinish();
        const double start = nowSeconds();
        for (int repeat = 0; repeat < repeats; ++repeat) {
            copy();
        }
        glFinish();
        best = std::max(best, static_cast<double>(bytes) * repeats / (nowSeconds() - start));
    }
    return best;
}

} // namespace

double measureCopyBandwidth(Resources& resources) {
    // Larger than the caches, and no larger than the least storage block that GL allows.
    constexpr std::size_t bytes = std::size_t{128} << 20U;
    const Buffer from = createBuffer(bytes, nullptr, 0);
    const Buffer to = createBuffer(bytes, nullptr, 0);
    const GLuint pattern = 0x9E3779B9;
    glClearNamedBufferData(from.name(), GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, &pattern);
    const int repeats = resources.tuning.card ? 32 : 1;
    double rate =
        bestRate(bytes, repeats, [&] { resources.copyBuffer(from.name(), to.name(), bytes); });
    // A card's copy engine can be far slower than its shader cores.
    if (resources.tuning.card) {
        glUseProgram(resources.program({.compute = {"common/copy.comp"}}));
        const Uses uses{buffer(Access::Read, from.name()), buffer(Access::Write, to.name(), 1)};
        constexpr int bytesInGroup = 256 * 16;
        rate = std::max(rate, bestRate(bytes, repeats, [&] {
                            resources.passes.dispatch(uses, Size{bytes / bytesInGroup, 1});
                        }));
    }
    checkErrors("measuring the copy bandwidth");
    return 2 * rate;
}

double measureUploadBandwidth(Resources& resources) {
    constexpr std::size_t bytes = std::size_t{64} << 20U;
    const MappedBuffer from = createMappedBuffer(bytes, GL_MAP_WRITE_BIT);
    const Buffer to = createBuffer(bytes, nullptr, 0);
    std::fill_n(from.memory, bytes, std::byte{1});
    const double rate = bestRate(bytes, resources.tuning.card ? 4 : 1,
                                 [&] { resources.copyBuffer(from.name(), to.name(), bytes); });
    checkErrors("measuring the upload rate");
    return rate;
}

} // namespace txs::gl
