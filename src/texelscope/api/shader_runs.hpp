#pragma once

#include <list>

#include <texelscope/types.hpp>

#include "filters/unwritten.hpp"
#include "filters/user_shader.hpp"

namespace txs::api {

/// What a Gpu keeps of its latest chains of shaders, as a call on a texture sees only one frame.
class ShaderRuns {
public:
    /// With no `notice`, no shader is watched.
    explicit ShaderRuns(texelscope::Notify notice) : notice_(std::move(notice)) {}

    /// Gives the shaders their frame's number, and their buffers if they ran on the frame before.
    /// `hasPrevious` is whether that frame's pixels are at hand too.
    void prepare(std::span<FilterPlan> plans, const FilterChain& chain, std::size_t frame,
                 bool hasPrevious);

private:
    /// Other settings may change from frame to frame.
    struct Key {
        std::vector<std::string> sources{};
        std::vector<ImageFormat> inputs{};
        std::vector<Size> targets{};
        bool operator==(const Key&) const = default;
    };

    struct Chain {
        Key key{};
        std::size_t nextFrame = 0;
        filters::ChainMemory memory{};
        filters::UnwrittenWatch unwritten{};
    };

    Chain& find(Key key);

    texelscope::Notify notice_;
    /// The latest used is first.
    std::list<Chain> chains_;
};

} // namespace txs::api
