#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.hpp"
#include "io/regions/content.hpp"
#include "io/regions/json_skim.hpp"

/// Changes to a text that leave each of its other bytes as it is.
namespace txs::io::region_io {

struct Splice {
    ByteRange range{};
    std::string text{};
};

/// A text file with some ranges replaced. It keeps its encoding and its byte-order mark, and a
/// UTF-8 file is never held whole.
class TextPatch {
public:
    explicit TextPatch(Content file);

    /// As UTF-8, which is what the ranges count in.
    [[nodiscard]] const Content& text() const { return text_; }
    /// They do not overlap.
    void add(std::vector<Splice> splices);
    [[nodiscard]] bool empty() const { return splices_.empty(); }
    void writeTo(AtomicFile& file) const;
    [[nodiscard]] std::string bytes() const;
    /// The same, a piece at a time.
    void write(const std::function<void(std::string_view)>& put) const;

private:
    std::string start_;
    Content text_;
    std::vector<Splice> splices_;
};

/// The file's bytes, with its text as `change` returns it.
std::string withText(std::string bytes, const std::function<std::string(std::string_view)>& change);

/// What becomes of the items of a JSON list, or the members of an object.
struct ListChanges {
    /// By index. With no text the item is removed.
    std::map<std::size_t, std::optional<std::string>> replaced{};
    std::vector<std::string> appended{};
};

/// `list` includes its brackets. New items are spaced as the last one is.
std::vector<Splice> spliceList(const Content& text, ByteRange list,
                               std::span<const ByteRange> items, const ListChanges& changes);

/// A JSON list or object, whose items are changed one by one. Throws Error if it is neither.
class JsonEdit {
public:
    explicit JsonEdit(std::string_view text);

    [[nodiscard]] std::size_t size() const { return items_.size(); }
    [[nodiscard]] JsonItems ranges() const { return {whole_, items_}; }
    /// The text that an item or a member's value had at first. Empty if there is none.
    [[nodiscard]] std::string operator[](std::size_t index) const;
    [[nodiscard]] std::string operator[](std::string_view key) const;

    void set(std::size_t index, const Json& value);
    void remove(std::size_t index);
    void append(const Json& value);
    /// Keys are found in any letter case. A new one goes at the end.
    void set(std::string_view key, const Json& value);
    void remove(std::string_view key);

    [[nodiscard]] Json result() const;

private:
    [[nodiscard]] std::size_t indexOf(std::string_view key) const;

    Content text_;
    ByteRange whole_;
    /// Each with its key, if it has one.
    std::vector<ByteRange> items_;
    std::vector<std::uint64_t> valueStarts_;
    std::vector<std::string> keys_;
    ListChanges changes_;
};

} // namespace txs::io::region_io
