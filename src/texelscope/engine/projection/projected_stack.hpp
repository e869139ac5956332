#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/timeline.hpp"
#include "engine/projection/projection.hpp"
#include "io/image/image_file.hpp"

namespace txs::engine {

/// Reads frames on the pool's threads and adds them to a projection in order, a few at a time.
/// Missing samples are left out.
class Projector {
public:
    Projector(const ProjectionSpec& spec, ThreadPool& pool, Timeline* timeline = nullptr)
        : projection_(spec.kind, spec.ddof), pool_(pool), timeline_(timeline) {}

    /// One frame on its way. Any thread may fill one.
    struct Slot {
        Image pixels{};
        MissingSamples missing{};
        bool marksMissing = false;

        void read(io::ImageFile& file, std::size_t frame, Timeline* timeline);
    };

    /// The frames `first`, `first + step` and so on. Throws Error at the first that cannot be read
    /// or does not fit, having added those before it. `goOn` is told how many are done, and
    /// returning false throws Cancelled.
    void addFrames(io::ImageFile& file, std::size_t first, std::size_t step, std::size_t count,
                   const std::function<bool(std::size_t)>& goOn = {});

    /// Throws Error if the frame does not fit. The slot stays as it is until `flush`.
    void queue(Slot& slot);
    void flush();
    /// How many such frames are worth reading at once.
    [[nodiscard]] std::size_t framesAtOnce(const ImageFormat& format) const;

    [[nodiscard]] Projection& projection() { return projection_; }

private:
    Projection projection_;
    ThreadPool& pool_;
    Timeline* timeline_;
    std::vector<Slot> slots_;
    std::vector<ImageView> queued_;
};

/// A stack's projections as a stack of their own: one frame or, along an axis, one for each place
/// on the other. It keeps that other axis, the channels and the scale. Each frame is made when it
/// is read. Those of a slice keep the numbers that they have among the whole stack's. The pool
/// outlives it. `warn` gets lines that start with `name`.
std::unique_ptr<io::ImageFile> projectedStack(std::unique_ptr<io::ImageFile> stack,
                                              const ProjectionSpec& spec, ThreadPool& pool,
                                              const std::string& name,
                                              const std::function<void(const std::string&)>& warn);

/// What still holds of the metadata of frames that are projected into one.
Metadata metadataOfProjection(const Metadata& frames);

} // namespace txs::engine
