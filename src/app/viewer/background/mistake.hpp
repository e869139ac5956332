#pragma once

#include <string>

#include "core/error.hpp"

namespace txs::viewer {

/// The message, if the work fails through something that the user wrote or chose. Else empty.
template <typename Work> std::string mistakeIn(const Work& work) {
    try {
        work();
        return {};
    } catch (const Cancelled&) {
        throw;
    } catch (const DeviceError&) {
        throw;
    } catch (const Error& error) {
        return error.what();
    }
}

} // namespace txs::viewer
