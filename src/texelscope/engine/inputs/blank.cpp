#include "engine/inputs/blank.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "dialects/description.hpp"
#include "engine/inputs/held_picture.hpp"
#include "engine/inputs/inputs.hpp"
#include "filters/user_shader.hpp"

namespace txs::engine {

void InputList::addBlank(Size size, std::size_t frames) {
    if (constexpr int longest = 16384; std::max(size.width, size.height) > longest) {
        throw UsageError(fmt::format("a shader's frame of {}x{} is past the limit of {} a side",
                                     size.width, size.height, longest));
    }
    Metadata metadata;
    if (frames > 1) {
        metadata = {.depth = 1, .timePoints = frames, .interval = Moment().step};
    }
    picture_ =
        std::make_shared<HeldPicture>(Image::zeros({size.width, size.height, 3}), metadata, frames);
    addFile(fmt::format("{}x{}", size.width, size.height), {}, Holds::Picture);
    blank_ = true;
}

bool needsNoInput(const FilterChain& chain) {
    const auto first = std::ranges::find_if(chain, &FilterStep::enabled);
    if (first == chain.end() || !filters::isUserShader(*first)) {
        return false;
    }
    const auto shader = dialects::describe(first->source);
    const auto readsFrame = [&](const dialects::Sampler& sampler) {
        const auto given = first->images.find(sampler.name);
        return given != first->images.end() ? given->second.kind != Operand::Kind::File
                                            : sampler.readsFrame;
    };
    return !shader->callsPixel && std::ranges::none_of(shader->samplers, readsFrame) &&
           !(shader->code.readsResult && shader->samplers.empty());
}

} // namespace txs::engine
