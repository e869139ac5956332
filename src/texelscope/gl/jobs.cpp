#include "gl/jobs.hpp"

#include "gl/plumbing/pass.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {

void JobList::addPatch(const ImageTile& tile, const MaskPatch& patch,
                       const std::function<std::uint32_t()>& nextSlot) {
    const Texture* mask = patch.texture.get();
    Dispatch& dispatch =
        dispatches_.try_emplace({&tile, mask}, Dispatch{&tile, mask}).first->second;
    const Rect area = patch.area.moved(-tile.area.x, -tile.area.y);
    for (const Rect& piece : split(area, resources_.tuning.job)) {
        dispatch.jobs.push_back(
            {piece, patch.textureX - area.x, patch.textureY - area.y, nextSlot()});
        ++size_;
    }
}

std::uint64_t JobList::bytes(SampleType type) const {
    std::uint64_t total = 0;
    for (const auto& [key, dispatch] : dispatches_) {
        const std::size_t pixelBytes =
            texelFormat(type, dispatch.tile->channels).bytes + (dispatch.mask != nullptr ? 1 : 0);
        for (const Job& job : dispatch.jobs) {
            total += static_cast<std::uint64_t>(job.area.area()) * pixelBytes;
        }
    }
    return total;
}

void JobList::prepare(const std::function<ProgramSource(const ImageTile&)>& source) {
    for (auto& [key, dispatch] : dispatches_) {
        ProgramSource program = source(*dispatch.tile);
        program.defines += define("MASKED", dispatch.mask != nullptr);
        program.compute.insert(program.compute.begin(), "common/jobs.glsl");
        dispatch.program = resources_.groupProgram(std::move(program));
        dispatch.buffer = resources_.bufferOf(dispatch.jobs);
    }
}

void JobList::run(const std::function<void(const ImageTile&)>& bind) const {
    for (const auto& [key, dispatch] : dispatches_) {
        glUseProgram(dispatch.program);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, dispatch.buffer->name());
        if (dispatch.mask != nullptr) {
            glBindTextureUnit(1, dispatch.mask->name());
        }
        bind(*dispatch.tile);
        gl::dispatch(dispatch.jobs.size());
    }
}

JobList jobsUnder(Resources& resources, const GpuImage& image,
                  std::span<const GpuMasks::value_type> masks) {
    JobList jobs(resources);
    for (const ImageTile& tile : image.tiles) {
        for (const auto& mask : masks) {
            jobs.add(tile, mask.get());
        }
    }
    return jobs;
}

} // namespace txs::gl
