#include <algorithm>

#include "core/arithmetic.hpp"
#include "gl/operations.hpp"
#include "gl/totals.hpp"

namespace txs::gl {

Collect<Statistics> measureFrames(Resources& resources, GLuint frames, const ImageFormat& format,
                                  std::size_t count, Detail detail) {
    BufferLoan resident;
    if (resources.tuning.card) {
        // The kernel loads 16 bytes at a time.
        const std::size_t bytes = divideRoundingUp(count * format.bytes(), 16) * 16;
        resident = resources.buffers.borrow(Buffers::Place::Resident, bytes);
        resources.timer.time(StageKind::Upload, "", count * format.bytes(),
                             [&] { resources.copyBuffer(frames, resident->name(), bytes); });
        frames = resident->name();
    }

    const auto pixels = static_cast<int>(format.size().area());
    const auto jobPixels = static_cast<int>(resources.tuning.job.area());
    const auto groupsInFrame = static_cast<std::uint32_t>(divideRoundingUp(pixels, jobPixels));
    // Keeps the results of very small frames within the least storage block that GL allows.
    constexpr std::size_t mostFramesInPass = 1U << 18U;
    std::vector<Collect<Statistics>> passes;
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
        const Use results = totals.prepare();
        resources.timer.time(StageKind::Reduce, "frames", inPass * format.bytes(), [&] {
            glUseProgram(program);
            glUniform3ui(1, static_cast<GLuint>(first), static_cast<GLuint>(pixels), groupsInFrame);
            resources.passes.dispatch({results, buffer(Access::Read, frames, 1)},
                                      inPass * groupsInFrame, std::min(pixels, jobPixels));
        });
        passes.push_back(totals.read(static_cast<std::uint64_t>(pixels)));
    }
    return joined(std::move(passes));
}

} // namespace txs::gl
