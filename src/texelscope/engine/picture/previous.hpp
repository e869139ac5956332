#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "core/filter_plan.hpp"
#include "engine/inputs/inputs.hpp"
#include "engine/picture/picture.hpp"

namespace txs::engine {

/// Reads the frame before another, for a step `with=previous`. One thread uses it at a time.
class PreviousFrames {
public:
    /// With `projected`, the files that it is asked about are projections of the inputs.
    PreviousFrames(std::shared_ptr<const InputList> inputs, io::ReadOptions options,
                   bool projected);

    /// Gives that frame's picture a `previous`, which calls `before` when it is first asked. Unless
    /// that was `foreseen`, the input lacks its `before`. This, the file and the input outlive it.
    void attach(Picture& picture, io::ImageFile& file, std::size_t frame, const Input& input,
                bool foreseen);

    /// `file` is the input, which has its `before`, as the options open it. The frame before is
    /// that in the stack as it is stored, whatever the slice, or else the single image before. Null
    /// for the first. Throws Error if it cannot be reached. With `mostPixels`, a large one has
    /// `windows`, and is valid while the file is.
    std::shared_ptr<const StepImage> before(io::ImageFile& file, std::size_t frame,
                                            const Input& input,
                                            std::optional<std::uint64_t> mostPixels = {});
    /// Any frame of the input as it is stored. Throws Error likewise.
    std::shared_ptr<const StepImage> stored(const Input& input, std::size_t index,
                                            std::optional<std::uint64_t> mostPixels = {});

private:
    [[nodiscard]] Input withBefore(const Input& input) const;

    std::shared_ptr<const InputList> inputs_;
    io::ReadOptions unsliced_;
    bool projected_;
    bool sliced_ = false;
    /// The latest input whose slice left such a frame out.
    std::shared_ptr<io::ImageFile> whole_;
    std::pair<std::size_t, std::size_t> wholeInput_;
};

} // namespace txs::engine
