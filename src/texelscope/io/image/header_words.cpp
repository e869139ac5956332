#include "io/image/header_words.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "io/image/decoder.hpp"

namespace txs::io {

void HeaderWords::skipToWord() {
    while (at_ < text_.size() && (isHeaderSpace(text_[at_]) || text_[at_] == '#')) {
        at_ = text_[at_] == '#' ? text_.find_first_of("\r\n", at_) : at_ + 1;
    }
    if (at_ >= text_.size()) {
        failTruncated();
    }
}

std::string_view HeaderWords::word() {
    skipToWord();
    const std::size_t start = at_;
    while (at_ < text_.size() && !isHeaderSpace(text_[at_]) && text_[at_] != '#') {
        ++at_;
    }
    return text_.substr(start, at_ - start);
}

std::uint64_t HeaderWords::number() {
    const std::string_view digits = word();
    const char* last = digits.data() + digits.size();
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), last, value);
    if (error != std::errc() || end != last) {
        failDamaged(fmt::format("'{}' stands where a whole number should",
                                printableExcerpt(digits.substr(0, 24))));
    }
    return value;
}

char HeaderWords::character() {
    skipToWord();
    return text_[at_++];
}

} // namespace txs::io
