#include "io/regions/json_skim.hpp"

#include <cstring>
#include <string>

namespace txs::io::region_io {
namespace {

/// Reads on through a file. At its end, each call gives NUL.
class Skimmer {
public:
    Skimmer(const Content& file, std::uint64_t offset) : file_(file), offset_(offset) {}

    /// Just after what was last taken.
    [[nodiscard]] std::uint64_t place() const { return offset_ + at_; }

    char take() { return at_ < block_.size() || load() ? block_[at_++] : '\0'; }

    char takePastSpace() {
        char letter = take();
        while (letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t') {
            letter = take();
        }
        return letter;
    }

    /// After its opening brace. False if it does not end, or has a comment.
    bool passObject() {
        for (std::size_t depth = 1; depth > 0;) {
            const char mark = takeAnyOf("{}\"/");
            if (mark == '{' || mark == '}') {
                depth = mark == '{' ? depth + 1 : depth - 1;
            } else if (mark != '"' || !passString()) {
                return false;
            }
        }
        return true;
    }

private:
    bool passString() {
        char mark = takeAnyOf("\"\\");
        for (; mark == '\\'; mark = takeAnyOf("\"\\")) {
            take();
        }
        return mark == '"';
    }

    char takeAnyOf(const char* marks) {
        do {
            at_ += std::strcspn(block_.c_str() + at_, marks);
        } while (at_ == block_.size() && load());
        return take();
    }

    bool load() {
        constexpr std::uint64_t blockBytes = 64 << 10;
        offset_ += block_.size();
        block_ = file_.read({offset_, blockBytes});
        at_ = 0;
        return !block_.empty();
    }

    const Content& file_;
    std::uint64_t offset_;
    std::string block_;
    std::size_t at_ = 0;
};

} // namespace

std::optional<JsonItems> skimObjects(const Content& file, std::uint64_t offset) {
    Skimmer text(file, offset + 1);
    JsonItems list;
    char next = text.takePastSpace();
    while (next == '{') {
        const std::uint64_t start = text.place() - 1;
        if (!text.passObject()) {
            return std::nullopt;
        }
        list.items.push_back({start, text.place() - start});
        next = text.takePastSpace();
        if (next != ',') {
            break;
        }
        next = text.takePastSpace();
    }
    list.whole = {offset, text.place() - offset};
    return next == ']' ? std::optional(std::move(list)) : std::nullopt;
}

} // namespace txs::io::region_io
