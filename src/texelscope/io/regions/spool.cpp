#include "io/regions/spool.hpp"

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
    if (latest_.size() > mostHeld) {
        if (!file_) {
            file_.reset(std::tmpfile());
        }
        requireSpooled(file_ &&
                       std::fwrite(latest_.data(), 1, latest_.size(), file_.get()) ==
                           latest_.size() &&
                       std::fflush(file_.get()) == 0);
        filed_ += latest_.size();
        latest_.clear();
    }
    latest_ += text;
    return {filed_ + latest_.size() - text.size(), text.size()};
}

std::string Spool::read(ByteRange range) const {
    if (range.offset >= filed_) {
        return latest_.substr(range.offset - filed_, range.size);
    }
    std::string text(range.size, '\0');
    requireSpooled(std::fseek(file_.get(), static_cast<long>(range.offset), SEEK_SET) == 0 &&
                   std::fread(text.data(), 1, text.size(), file_.get()) == text.size());
    return text;
}

} // namespace txs::io::region_io
