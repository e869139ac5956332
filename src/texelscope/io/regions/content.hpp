#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/file.hpp"

namespace txs::io::region_io {

struct ByteRange {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

/// A region file's bytes or text, which stay on disk until all of them are asked for.
class Content {
public:
    explicit Content(InputFile file) : file_(std::move(file)) {}
    explicit Content(std::string bytes) : bytes_(std::move(bytes)) {}

    [[nodiscard]] std::uint64_t size() const;
    /// Cut short at the end of the file. Threads may read at the same time.
    [[nodiscard]] std::string read(ByteRange range) const;
    /// Enough to recognise the format by.
    [[nodiscard]] std::string start() const { return read({0, 4096}); }
    std::string_view all();
    /// All of it, as a file of that name.
    [[nodiscard]] InputFile asFile(const std::string& name) const;

    /// From here on the content is UTF-8 with no byte-order mark.
    void decodeAsText();

private:
    std::optional<InputFile> file_;
    std::uint64_t markBytes_ = 0;
    std::string bytes_;
};

} // namespace txs::io::region_io
