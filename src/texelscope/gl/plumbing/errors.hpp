#pragma once

#include <string_view>

#include "core/error.hpp"

namespace txs::gl {

class OutOfMemory : public DeviceError {
public:
    using DeviceError::DeviceError;
};

/// Throws if GL has raised an error, so that a failed call never becomes a wrong figure.
void checkErrors(std::string_view doing);

/// Forgets errors that other code raised.
void discardErrors();

/// Makes `checkErrors` quote the driver's own words, in the current context.
void enableDebugOutput();

} // namespace txs::gl
