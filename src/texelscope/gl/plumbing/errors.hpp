#pragma once

#include <string_view>

#include "core/error.hpp"

namespace txs::gl {

/// Throws if GL has raised an error, so that a failed call never becomes a wrong figure.
void checkErrors(std::string_view doing);

/// Throws DeviceLost if the GPU has been reset, after which its results are worthless
/// (silent-reset). It may ask the kernel, so it is for the moment when a result is taken.
void checkForReset();

/// Forgets errors that other code raised.
void discardErrors();

/// Makes `checkErrors` quote the driver's own words, in the current context.
void enableDebugOutput();

} // namespace txs::gl
