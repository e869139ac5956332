#pragma once

#include "core/error.hpp"

namespace txs::io {

/// The system refused a write, as a full disk does. The same write may succeed later.
class WriteError : public FileError {
public:
    using FileError::FileError;
};

} // namespace txs::io
