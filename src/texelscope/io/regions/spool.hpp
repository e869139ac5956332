#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "io/regions/content.hpp"

namespace txs::io::region_io {

/// Texts that wait to be written. Past a few megabytes they wait in a temporary file, so that a set
/// of any size takes little memory. Its calls throw Error.
class Spool {
public:
    ByteRange add(std::string_view text);
    [[nodiscard]] std::uint64_t size() const { return filed_ + latest_.size(); }
    /// Nothing is added afterwards. Threads may read at the same time.
    [[nodiscard]] std::string read(ByteRange range) const;

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
    std::unique_ptr<std::mutex> seeking_ = std::make_unique<std::mutex>();
    std::uint64_t filed_ = 0;
    std::string latest_;
};

/// A copy that no later change to the file can touch.
std::shared_ptr<const Spool> spooled(const Content& file);

} // namespace txs::io::region_io
