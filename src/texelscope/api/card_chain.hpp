#pragma once

#include "backend.hpp"
#include "chain.hpp"

// Chains whose frames, and whose further images, stay on a card.

namespace txs::api {

/// A caller's chain for that view. Throws Error if an image of it is in another device's memory.
std::shared_ptr<const Steps> stepsOn(Backend& backend, const texelscope::Filters& chain,
                                     const Strided& view);

/// The same steps, whose images `worker` can read: where they lie, or else as copies.
Steps withImagesFor(Backend& backend, const device::Device& worker, Steps steps);

/// For a backend that `filtersBatches`, with both views in its own memory.
void filterBatch(Backend& backend, const Strided& source, const Steps& steps,
                 const Strided& target);

} // namespace txs::api
