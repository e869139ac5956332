#pragma once

#include "cuda/filter.hpp"

// Turns a chain's passes into launches. filter.cpp decides which frames share them.

namespace txs::cuda {

/// The frames that an input of the first chain reads.
using ImageOfInput = std::function<Pixels(const StepInput& input)>;

/// The most that `runTogether` should be given.
std::size_t framesAtOnce(Chain steps);
/// With one chain, or one for each frame that differ only in their parameters. None is empty.
void runTogether(Queue& queue, const Pixels& from, std::span<const Chain> chains, const Pixels& to,
                 const ImageOfInput& imageOf);
void copyPixels(Queue& queue, const Pixels& from, const Pixels& to);

} // namespace txs::cuda
