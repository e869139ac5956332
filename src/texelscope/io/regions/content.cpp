#include "io/regions/content.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "io/regions/spool.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {

std::uint64_t Content::size() const {
    return file_    ? file_->size() - markBytes_
           : spool_ ? spool_->size() - markBytes_
                    : bytes_.size();
}

std::string Content::read(ByteRange range) const {
    const std::uint64_t offset = std::min(range.offset, size());
    const std::uint64_t count = std::min(range.size, size() - offset);
    if (!file_) {
        return spool_ ? spool_->read({markBytes_ + offset, count}) : bytes_.substr(offset, count);
    }
    std::string bytes(count, '\0');
    file_->read(markBytes_ + offset, count, bytes.data());
    return bytes;
}

std::string_view Content::all() {
    if (file_ || spool_) {
        bytes_ = read({0, size()});
        spool_.reset();
        file_.reset();
    }
    if (std::exchange(undecoded_, false)) {
        bytes_ = unicode(std::move(bytes_));
    }
    return bytes_;
}

std::string Content::unicode(std::string bytes) const {
    return asUnicode(std::move(bytes), tell_);
}

InputFile Content::asFile(const std::string& name) const {
    if (file_) {
        return file_->part(name, markBytes_, size());
    }
    return {name, spool_ ? Buffer::copyOf(read({0, size()})) : Buffer::copyOf(bytes_)};
}

void Content::decodeAsText(std::function<void(const std::string&)> tell) {
    const std::string first = start();
    if (!(file_ || spool_) || isUtf16(first)) {
        all();
        bytes_ = decodeText(std::move(bytes_));
    } else if (first.starts_with(utf8Mark)) {
        markBytes_ = utf8Mark.size();
    }
    undecoded_ = true;
    if (tell) {
        tell_ = [give = std::move(tell), once = std::make_shared<std::once_flag>()](
                    const std::string& line) { std::call_once(*once, give, line); };
    }
}

} // namespace txs::io::region_io
