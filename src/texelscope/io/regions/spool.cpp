#include "io/regions/spool.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace txs::io::region_io {
namespace {

void requireSpooled(bool done) {
    if (!done) {
        throw Error("cannot use a temporary file: " + std::generic_category().message(errno) +
                    "; free some space in /tmp");
    }
}

} // namespace

ByteRange Spool::add(std::string_view text) {
    constexpr std::size_t mostHeld = 32 << 20;
    constexpr std::size_t block = 512 << 10;
    if (latest_.size() > (file_ ? block : mostHeld)) {
        if (!file_) {
            file_.reset(std::tmpfile());
        }
        requireSpooled(file_ &&
                       std::fwrite(latest_.data(), 1, latest_.size(), file_.get()) ==
                           latest_.size() &&
                       std::fflush(file_.get()) == 0);
        filed_ += latest_.size();
        std::string().swap(latest_);
    }
    latest_ += text;
    return {filed_ + latest_.size() - text.size(), text.size()};
}

std::string Spool::read(ByteRange range) const {
    if (range.offset >= filed_) {
        return latest_.substr(range.offset - filed_, range.size);
    }
    std::string text(std::min(range.size, filed_ - range.offset), '\0');
    const std::lock_guard lock(*seeking_);
    requireSpooled(std::fseek(file_.get(), static_cast<long>(range.offset), SEEK_SET) == 0 &&
                   std::fread(text.data(), 1, text.size(), file_.get()) == text.size());
    return text.append(latest_, 0, range.size - text.size());
}

std::shared_ptr<const Spool> spooled(const Content& file) {
    constexpr std::uint64_t block = 1 << 20;
    const auto copy = std::make_shared<Spool>();
    for (std::uint64_t at = 0; at < file.size(); at += block) {
        copy->add(file.read({at, block}));
    }
    return copy;
}

} // namespace txs::io::region_io
