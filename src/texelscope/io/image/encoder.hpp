#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "core/image.hpp"
#include "core/metadata.hpp"

namespace txs::io {

/// Takes a file's bytes in order. No encoder seeks, so any of them can write to a pipe.
class ByteSink {
public:
    using Drain = std::function<void(std::string_view)>;
    explicit ByteSink(Drain drain) : drain_(std::move(drain)) {}

    void put(std::string_view bytes);
    void put(const void* bytes, std::size_t size) { put({static_cast<const char*>(bytes), size}); }
    /// The samples as they lie in memory, with packed rows.
    void putRows(ImageView image);
    void flush();

private:
    Drain drain_;
    std::string pending_;
};

struct FramePlace {
    std::size_t index = 0;
    std::size_t count = 1;
    /// Of the whole file, for the formats that can hold it.
    const Metadata* metadata = nullptr;

    /// Empty if there is none.
    [[nodiscard]] const Metadata& described() const {
        static const Metadata none;
        return metadata != nullptr ? *metadata : none;
    }
};

/// Writes one frame, with the file's header before the first and its trailer after the last.
using EncodeFrame = void(ImageView frame, FramePlace place, ByteSink& out);

} // namespace txs::io
