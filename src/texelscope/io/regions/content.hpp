#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/file.hpp"

namespace txs::io::region_io {

class Spool;

struct ByteRange {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

/// A region file's bytes or text, which stay on disk until all of them are asked for.
class Content {
public:
    explicit Content(InputFile file) : file_(std::move(file)) {}
    explicit Content(std::string bytes) : bytes_(std::move(bytes)) {}
    explicit Content(std::shared_ptr<const Spool> spool) : spool_(std::move(spool)) {}

    [[nodiscard]] std::uint64_t size() const;
    /// Cut short at the end of the file. Threads may read at the same time.
    [[nodiscard]] std::string read(ByteRange range) const;
    /// The same as Unicode. The ranges go on counting the bytes, so that a save can keep them.
    [[nodiscard]] std::string text(ByteRange range) const { return unicode(read(range)); }
    /// Likewise for what `read` gave.
    [[nodiscard]] std::string unicode(std::string bytes) const;
    /// Enough to recognise the format by.
    [[nodiscard]] std::string start() const { return read({0, 4096}); }
    /// As Unicode, after `decodeAsText`. No range may be read afterwards.
    std::string_view all();
    /// All of it, as a file of that name.
    [[nodiscard]] InputFile asFile(const std::string& name) const;

    /// From here on the content has no byte-order mark and is not UTF-16. `tell` hears once of any
    /// bytes that are not Unicode.
    void decodeAsText(std::function<void(const std::string&)> tell = {});

private:
    std::optional<InputFile> file_;
    std::shared_ptr<const Spool> spool_;
    std::uint64_t markBytes_ = 0;
    std::string bytes_;
    std::function<void(const std::string&)> tell_;
    /// It is text, and `all` has yet to decode it.
    bool undecoded_ = false;
};

} // namespace txs::io::region_io
