#include "gl/bandwidth.hpp"

#include <algorithm>

#include "gl/plumbing/pass.hpp"
#include "gl/resources.hpp"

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

double measureCopyBandwidth(Device& device) {
    Resources& resources = device.resources();
    // Larger than the caches, and no larger than the least storage block that GL allows.
    constexpr std::size_t bytes = std::size_t{128} << 20U;
    const Buffer from = createBuffer(bytes, nullptr, 0);
    const Buffer to = createBuffer(bytes, nullptr, 0);
    const GLuint pattern = 0x9E3779B9;
    glClearNamedBufferData(from.name(), GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, &pattern);
    const int repeats = resources.tuning.separateMemory ? 32 : 1;
    double rate = bestRate(bytes, repeats,
                           [&] { glCopyNamedBufferSubData(from.name(), to.name(), 0, 0, bytes); });
    // A card's copy engine can be far slower than its shader cores.
    if (resources.tuning.separateMemory) {
        glUseProgram(resources.program({.compute = {"common/copy.comp"}}));
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, from.name());
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, to.name());
        constexpr int bytesInGroup = 256 * 16;
        rate = std::max(rate, bestRate(bytes, repeats, [] {
                            dispatch(Size{bytes / bytesInGroup, 1});
                        }));
    }
    checkErrors("measuring the copy bandwidth");
    return 2 * rate;
}

double measureUploadBandwidth(Device& device) {
    constexpr std::size_t bytes = std::size_t{64} << 20U;
    const MappedBuffer from = createMappedBuffer(bytes, GL_MAP_WRITE_BIT);
    const Buffer to = createBuffer(bytes, nullptr, 0);
    std::fill_n(from.memory, bytes, std::byte{1});
    const double rate = bestRate(bytes, device.resources().tuning.separateMemory ? 4 : 1, [&] {
        glCopyNamedBufferSubData(from.name(), to.name(), 0, 0, bytes);
    });
    checkErrors("measuring the upload rate");
    return rate;
}

} // namespace txs::gl
