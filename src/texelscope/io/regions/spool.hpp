#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "io/regions/content.hpp"

namespace txs::io::region_io {

/// Texts that wait to be written. Past a few megabytes they wait in a temporary file, so that a set
/// of any size takes little memory. Its calls throw Error.
class Spool {
public:
    ByteRange add(std::string_view text);
    /// One that `add` gave. Nothing is added afterwards.
    [[nodiscard]] std::string read(ByteRange range) const;

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
    std::uint64_t filed_ = 0;
    std::string latest_;
};

} // namespace txs::io::region_io
