#include "gl/jobs.hpp"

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
        const std::size_t pixelBytes = texelFormat(type, dispatch.tile->channels).bytes;
        for (const Job& job : dispatch.jobs) {
            total += static_cast<std::uint64_t>(job.area.area()) * pixelBytes;
        }
    }
    return total;
}

void JobList::prepare(const std::function<ProgramSource(const ImageTile&)>& source, bool outside) {
    for (auto& [key, dispatch] : dispatches_) {
        ProgramSource program = source(*dispatch.tile);
        program.defines += define("MASKED", dispatch.mask != nullptr) + define("OUTSIDE", outside);
        program.compute.insert(program.compute.begin(), "common/jobs.glsl");
        dispatch.program = resources_.groupProgram(std::move(program));
        dispatch.list = Buffers::holding(dispatch.jobs);
    }
}

void JobList::run(const std::function<Uses(const ImageTile&)>& uses) const {
    for (const auto& [key, dispatch] : dispatches_) {
        glUseProgram(dispatch.program);
        Uses all = uses(*dispatch.tile);
        all.push_back(buffer(Access::Read, dispatch.list.name(), 1));
        if (dispatch.mask != nullptr) {
            all.push_back(fetching(1, *dispatch.mask));
        }
        resources_.passes.dispatch(all, dispatch.jobs.size(), resources_.tuning.job.area());
    }
}

JobList jobsUnder(Resources& resources, const GpuImage& image,
                  std::span<const RegionMask* const> masks) {
    JobList jobs(resources);
    for (const ImageTile& tile : image.tiles) {
        for (const RegionMask* mask : masks) {
            jobs.add(tile, mask);
        }
    }
    return jobs;
}

} // namespace txs::gl
