#include "io/regions/text_patch.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/rapidjson.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

std::uint64_t endOf(ByteRange range) {
    return range.offset + range.size;
}

ByteRange rangeBetween(std::uint64_t begin, std::uint64_t end) {
    return {begin, end - begin};
}

/// Of the JSON value that starts the text.
std::size_t jsonValueLength(std::string_view text) {
    rapidjson::MemoryStream stream(text.data(), text.size());
    rapidjson::BaseReaderHandler<> ignore;
    if (rapidjson::Reader()
            .Parse<lenientJson | rapidjson::kParseStopWhenDoneFlag>(stream, ignore)
            .IsError()) {
        throw Error("its JSON is damaged, so it cannot be changed; export the regions instead");
    }
    return stream.Tell();
}

/// The white space before an item.
std::string spaceBefore(const Content& text, ByteRange item) {
    const std::uint64_t reach = std::min<std::uint64_t>(item.offset, 256);
    const std::string before = text.read({item.offset - reach, reach});
    return before.substr(before.find_last_not_of(" \t\r\n") + 1);
}

} // namespace

TextPatch::TextPatch(Content file) : start_(file.start()), text_(std::move(file)) {
    text_.decodeAsText();
}

void TextPatch::add(std::vector<Splice> splices) {
    std::move(splices.begin(), splices.end(), std::back_inserter(splices_));
    std::stable_sort(splices_.begin(), splices_.end(), [](const Splice& a, const Splice& b) {
        return a.range.offset < b.range.offset;
    });
}

void TextPatch::write(const std::function<void(std::string_view)>& put) const {
    const bool wide = isUtf16(start_);
    std::string whole;
    const auto add = [&](std::string_view part) { wide ? void(whole += part) : put(part); };
    const bool marked = start_.starts_with(utf8Mark) || start_.starts_with("\xFF\xFE") ||
                        start_.starts_with("\xFE\xFF");
    add(marked ? utf8Mark : std::string_view());
    std::uint64_t at = 0;
    const auto copyUpTo = [&](std::uint64_t end) {
        constexpr std::uint64_t block = 1 << 20;
        for (; at < end; at += block) {
            add(text_.read({at, std::min(block, end - at)}));
        }
    };
    for (const Splice& splice : splices_) {
        copyUpTo(splice.range.offset);
        add(splice.text);
        at = endOf(splice.range);
    }
    copyUpTo(text_.size());
    if (wide) {
        const bool big = start_[0] == '\xFE' || start_[0] == '\0';
        std::string bytes;
        for (const char16_t unit : toUtf16(whole)) {
            appendUnsigned(bytes, unit, 2, big ? std::endian::big : std::endian::little);
        }
        put(bytes);
    }
}

void TextPatch::writeTo(AtomicFile& file) const {
    write([&](std::string_view part) { file.write(std::as_bytes(std::span(part))); });
}

std::string TextPatch::bytes() const {
    std::size_t room = start_.size() + text_.size();
    for (const Splice& splice : splices_) {
        room += splice.text.size();
    }
    std::string all;
    all.reserve(room);
    write([&](std::string_view part) { all += part; });
    return all;
}

std::string withText(std::string bytes,
                     const std::function<std::string(std::string_view)>& change) {
    TextPatch patch{Content(std::move(bytes))};
    const ByteRange all{0, patch.text().size()};
    patch.add({{all, change(patch.text().read(all))}});
    return patch.bytes();
}

std::vector<Splice> spliceList(const Content& text, ByteRange list,
                               std::span<const ByteRange> items, const ListChanges& changes) {
    std::vector<Splice> splices;
    // Those before `lead` go with the comma after them, and the rest with the comma before.
    std::size_t lead = 0;
    for (const auto& [index, item] : changes.replaced) {
        lead += !item && index == lead ? 1U : 0U;
    }
    const bool emptied = lead == items.size();
    for (const auto& [index, item] : changes.replaced) {
        if (item && *item != text.read(items[index])) {
            splices.push_back({items[index], *item});
        } else if (!item && !emptied) {
            splices.push_back({index < lead
                                   ? rangeBetween(items[index].offset, items[index + 1].offset)
                                   : rangeBetween(endOf(items[index - 1]), endOf(items[index]))});
        }
    }
    const bool ownLines = items.empty() && text.read({list.offset, 1}) == "[";
    const std::string space = ownLines        ? "\n    "
                              : items.empty() ? ""
                                              : spaceBefore(text, items.back());
    std::string added;
    // A million features would otherwise be copied as it grows. Its end may take one more space.
    std::size_t room = 2 * space.size();
    for (const std::string& item : changes.appended) {
        room += 1 + space.size() + item.size();
    }
    added.reserve(room);
    for (const std::string& item : changes.appended) {
        added.append(emptied && added.empty() ? "" : ",").append(space).append(item);
    }
    if (emptied && (!items.empty() || !added.empty())) {
        const ByteRange closer{endOf(list) - 1, 1};
        added += added.empty() ? "" : ownLines ? "\n  " : spaceBefore(text, closer);
        splices.push_back({rangeBetween(list.offset + 1, closer.offset), std::move(added)});
    } else if (!added.empty()) {
        splices.push_back({{endOf(items.back()), 0}, std::move(added)});
    }
    return splices;
}

JsonEdit::JsonEdit(std::string_view text) : text_(std::string(text)) {
    std::string_view rest = fromNextJsonValue(text);
    const auto offset = [&] { return text.size() - rest.size(); };
    const auto take = [&] {
        const std::string_view value = rest.substr(0, jsonValueLength(rest));
        rest.remove_prefix(value.size());
        return value;
    };
    const bool object = rest.starts_with('{');
    if (!object && !rest.starts_with('[')) {
        throw Error(
            "expected a list or an object, so it cannot be changed; export the regions instead");
    }
    whole_.offset = offset();
    for (rest = fromNextJsonValue(rest.substr(1)); !rest.starts_with(object ? '}' : ']');
         rest = fromNextJsonValue(rest)) {
        const std::uint64_t start = offset();
        if (object) {
            const JsonDocument key(take());
            keys_.push_back(key.root().text());
            rest = fromNextJsonValue(rest);
        }
        valueStarts_.push_back(offset());
        take();
        items_.push_back(rangeBetween(start, offset()));
    }
    whole_.size = offset() + 1 - whole_.offset;
}

std::size_t JsonEdit::indexOf(std::string_view key) const {
    const auto found = std::find_if(keys_.rbegin(), keys_.rend(),
                                    [&](const std::string& each) { return sameWord(each, key); });
    return found == keys_.rend() ? size() : static_cast<std::size_t>(keys_.rend() - found) - 1;
}

std::string JsonEdit::operator[](std::size_t index) const {
    return index < size() ? text_.read(rangeBetween(valueStarts_[index], endOf(items_[index])))
                          : std::string();
}

std::string JsonEdit::operator[](std::string_view key) const {
    return (*this)[indexOf(key)];
}

void JsonEdit::set(std::size_t index, const Json& value) {
    if (index >= size()) {
        append(value);
        return;
    }
    changes_.replaced[index] =
        text_.read(rangeBetween(items_[index].offset, valueStarts_[index])) + value.text();
}

void JsonEdit::remove(std::size_t index) {
    if (index < size()) {
        changes_.replaced[index] = std::nullopt;
    }
}

void JsonEdit::append(const Json& value) {
    changes_.appended.push_back(value.text());
}

void JsonEdit::set(std::string_view key, const Json& value) {
    const std::size_t index = indexOf(key);
    set(index, index < size() ? value : Json::raw(Json(key).text() + ": " + value.text()));
}

void JsonEdit::remove(std::string_view key) {
    remove(indexOf(key));
}

Json JsonEdit::result() const {
    TextPatch patch{Content(text_.read({0, text_.size()}))};
    patch.add(spliceList(text_, whole_, items_, changes_));
    return Json::raw(patch.bytes());
}

} // namespace txs::io::region_io
