#include "gl/frame_batch.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "gl/plumbing/pass.hpp"
#include "gl/totals.hpp"

namespace txs::gl {
namespace {

/// The kernel loads 16 bytes at a time.
std::size_t wholeLoads(std::size_t bytes) {
    return divideRoundingUp(bytes, 16) * 16;
}

} // namespace

struct FrameBatch::State {
    Resources& resources;
    MappedBuffer mapped{};
    std::span<std::byte> memory{};
    /// The copy that a card reads.
    Buffer resident{};
};

FrameBatch::FrameBatch(Device& device, std::size_t bytes)
    : state_(std::make_unique<State>(State{device.resources()})) {
    const std::size_t capacity = wholeLoads(bytes);
    state_->mapped = createMappedBuffer(capacity, GL_MAP_WRITE_BIT);
    state_->memory = {state_->mapped.memory, bytes};
    if (state_->resources.tuning.separateMemory) {
        state_->resident = createBuffer(capacity, nullptr, 0);
    }
}

FrameBatch::~FrameBatch() = default;

std::span<std::byte> FrameBatch::memory() const {
    return state_->memory;
}

Pending<std::vector<ChannelStatistics>> FrameBatch::measure(const ImageFormat& format,
                                                            std::size_t count, Detail detail) {
    Resources& resources = state_->resources;
    GLuint frames = state_->mapped.name();
    if (resources.tuning.separateMemory) {
        frames = state_->resident.name();
        resources.timer.time("upload", count * format.bytes(), [&] {
            glCopyNamedBufferSubData(state_->mapped.name(), frames, 0, 0,
                                     static_cast<GLsizeiptr>(wholeLoads(count * format.bytes())));
        });
    }

    const auto pixels = static_cast<int>(format.size().area());
    const auto jobPixels = static_cast<int>(resources.tuning.job.area());
    const auto groupsInFrame = static_cast<std::uint32_t>(divideRoundingUp(pixels, jobPixels));
    // Keeps the results of very small frames within the least storage block that GL allows.
    constexpr std::size_t mostFramesInPass = 1U << 18U;
    std::vector<TotalsReadback> readbacks;
    for (std::size_t first = 0; first < count; first += mostFramesInPass) {
        const std::size_t inPass = std::min(mostFramesInPass, count - first);
        Totals totals(resources, format.type, detail);
        const GLuint program = totals.program(format.channels, "reduce/frames.comp",
                                              define("JOB_PIXELS", jobPixels) +
                                                  define("ALIGNED", format.bytes() % 16 == 0));
        for (std::size_t frame = 0; frame < inPass; ++frame) {
            totals.addRecords(format.channels);
            totals.addGroups(groupsInFrame);
        }
        totals.prepare();
        resources.timer.time("reduce frames", inPass * format.bytes(), [&] {
            glUseProgram(program);
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, frames);
            glUniform3ui(1, static_cast<GLuint>(first), static_cast<GLuint>(pixels), groupsInFrame);
            dispatch(inPass * groupsInFrame);
            totals.merge();
        });
        readbacks.push_back(totals.read(static_cast<std::uint64_t>(pixels)));
    }
    return Pending<std::vector<ChannelStatistics>>([readbacks = std::move(readbacks)] {
        std::vector<ChannelStatistics> statistics;
        statistics.reserve(readbacks.empty() ? 0 : readbacks.front().records);
        for (const TotalsReadback& readback : readbacks) {
            readback.appendTo(statistics);
        }
        return statistics;
    });
}

} // namespace txs::gl
