#include "io/image/npy_header.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

[[noreturn]] void failNpyHeader() {
    failDamaged("the .npy header cannot be understood");
}

std::string_view afterAny(std::string_view text, std::string_view skipped) {
    return text.substr(std::min(text.find_first_not_of(skipped), text.size()));
}

/// The header is a Python dictionary. This gives the text from the value of `key` on.
std::string_view npyValue(std::string_view header, std::string_view key) {
    const std::size_t at = header.find(key);
    if (at == std::string_view::npos) {
        failNpyHeader();
    }
    const std::string_view rest = afterAny(header.substr(at + key.size()), "'\" \t\r\n");
    if (!rest.starts_with(':')) {
        failNpyHeader();
    }
    return afterAny(rest.substr(1), " \t\r\n");
}

std::vector<std::uint64_t> npyShape(std::string_view value) {
    constexpr std::size_t mostAxes = 64;
    if (!value.starts_with('(')) {
        failNpyHeader();
    }
    std::vector<std::uint64_t> shape;
    // Python 2 wrote an L after a long number.
    for (value.remove_prefix(1); !(value = afterAny(value, ", L\t\r\n")).starts_with(')');) {
        const auto [end, error] =
            std::from_chars(value.data(), value.data() + value.size(), shape.emplace_back());
        if (error != std::errc() || shape.size() > mostAxes) {
            failNpyHeader();
        }
        value.remove_prefix(static_cast<std::size_t>(end - value.data()));
    }
    return shape;
}

std::string shapeText(const std::vector<std::uint64_t>& shape) {
    std::string text;
    for (const std::uint64_t length : shape) {
        text += fmt::format("{}{}", text.empty() ? "" : ", ", length);
    }
    return "(" + text + ")";
}

/// As N, H, W and C, which the other letters in use stand for.
std::string plainAxes(std::string_view axes) {
    constexpr std::string_view known = "NTZHYWXCntzhywxc";
    constexpr std::string_view meant = "NNNHHWWC";
    std::string plain;
    for (const char letter : axes) {
        const std::size_t at = known.find(letter);
        plain += at == std::string_view::npos ? '?' : meant[at % meant.size()];
    }
    const auto count = [&](char letter) { return std::count(plain.begin(), plain.end(), letter); };
    if (count('?') > 0 || count('H') != 1 || count('W') != 1 || count('C') > 1) {
        throw UsageError(fmt::format("--axes {}: give H and W once each, C for any channels and N "
                                     "for frames, as in NHW or CHW",
                                     printableExcerpt(axes)));
    }
    return plain;
}

std::string npyAxes(const std::vector<std::uint64_t>& shape, std::string_view given) {
    if (shape.size() < 2) {
        throw BadImage(fmt::format("an array of shape {} is not an image; reshape it to (H, W)",
                                   shapeText(shape)));
    }
    if (!given.empty()) {
        std::string axes = plainAxes(given);
        if (axes.size() != shape.size()) {
            throw BadImage(fmt::format("--axes {} does not fit an array of shape {}; give one "
                                       "letter for each axis",
                                       given, shapeText(shape)));
        }
        return axes;
    }
    const bool endsInChannels = shape.back() <= 4;
    if (shape.size() > 4 || (shape.size() == 4 && !endsInChannels)) {
        throw BadImage(fmt::format("the axes of an array of shape {} cannot be guessed; name them "
                                   "with --axes, as in NCHW, NHWC or TZCHW",
                                   shapeText(shape)));
    }
    return shape.size() == 2 ? "HW" : shape.size() == 4 ? "NHWC" : endsInChannels ? "HWC" : "NHW";
}

Metadata namedNpyAxes(const std::vector<std::uint64_t>& shape, std::string_view given) {
    const std::string letters = lowerCase(given);
    std::string order;
    Metadata metadata{.depth = 1, .timePoints = 1};
    for (std::size_t i = 0; i < std::min(letters.size(), shape.size()); ++i) {
        if (shape[i] > 1 && std::string_view("ntz").find(letters[i]) != std::string_view::npos) {
            order += letters[i];
            (letters[i] == 'z' ? metadata.depth : metadata.timePoints) = shape[i];
        }
    }
    return isAnyOf(order, {"z", "t", "tz"}) ? metadata : Metadata{};
}

} // namespace

StoredType npyType(std::string_view value) {
    if (value.starts_with('[')) {
        throw BadImage("a structured array is not an image; save one of its numeric fields");
    }
    const std::string_view quoted = afterAny(value, "'\"");
    const std::string_view name = quoted.substr(0, quoted.find_first_of("'\""));
    const std::string_view code = afterAny(name, "<>|=");
    if (code.starts_with('O')) {
        throw BadImage("an object array holds pickled Python, which is never loaded; save a "
                       "numeric array");
    }
    constexpr std::string_view kinds = "buifc";
    const std::size_t kind = code.empty() ? std::string_view::npos : kinds.find(code[0]);
    StoredType type{static_cast<StoredType::Kind>(kind), 0, name.starts_with('>')};
    if (kind != std::string_view::npos) {
        std::from_chars(code.data() + 1, code.data() + code.size(), type.bytes);
    }
    if (type.bytes == 0 || !type.supported()) {
        throw BadImage(fmt::format("the array's type '{}' is not a number; save a numeric array",
                                   printableExcerpt(name)));
    }
    return type;
}

void checkAxes(std::string_view axes) {
    if (!axes.empty()) {
        plainAxes(axes);
    }
}

NpyLayout arrayLayout(const std::vector<std::uint64_t>& shape, bool fortran, StoredType type,
                      std::string_view named, const ReadOptions& options) {
    NpyLayout layout;
    layout.type = type;
    const std::string letters = npyAxes(shape, named);
    layout.metadata = namedNpyAxes(shape, named);

    std::vector<NpyAxis> axes(shape.size());
    std::uint64_t samples = 1;
    for (std::size_t step = 0; step < shape.size(); ++step) {
        const std::size_t i = fortran ? step : shape.size() - 1 - step;
        axes[i] = {shape[i], samples, i};
        samples = saturatingProduct(samples, shape[i]);
    }
    for (std::size_t i = 0; i < axes.size(); ++i) {
        if (letters[i] == 'N') {
            layout.frames = saturatingProduct(layout.frames, shape[i]);
            layout.frameAxes.push_back(axes[i]);
        } else {
            (letters[i] == 'H'   ? layout.rows
             : letters[i] == 'W' ? layout.columns
                                 : layout.channels) = axes[i];
        }
    }
    layout.format = checkedFormat(layout.columns.length, layout.rows.length, layout.channels.length,
                                  layout.type.readAs(), frameLimit(options));
    // An array does not say what its channels are, and only a picture's look tells of alpha.
    const bool rgba =
        layout.format.channels == 4 && layout.channels.stride == 1 &&
        (layout.format.type == SampleType::U8 || layout.format.type == SampleType::U16);
    layout.format.dataChannels |= layout.format.hasAlpha() && !rgba;
    if (layout.frames == 0) {
        throw BadImage(
            fmt::format("an array of shape {} has no frames; save it again", shapeText(shape)));
    }
    return layout;
}

NpyLayout readNpyLayout(std::string_view head, std::uint64_t fileSize, const ReadOptions& options) {
    const std::uint64_t version = headerField(head, npySignature.size(), 1);
    if (version < 1 || version > 3) {
        failUnsupported(fmt::format(".npy version {}", version));
    }
    const std::size_t start = version == 1 ? 10 : 12;
    const std::uint64_t length = headerField(head, 8, start - 8);
    if (start + length > fileSize) {
        failTruncated();
    }
    const std::string_view header = head.substr(start, length);
    const StoredType type = npyType(npyValue(header, "descr"));
    const bool fortran = npyValue(header, "fortran_order").starts_with("True");
    NpyLayout layout =
        arrayLayout(npyShape(npyValue(header, "shape")), fortran, type, options.axes, options);
    layout.dataOffset = start + length;
    const std::uint64_t samples = saturatingProduct(
        layout.frames, layout.rows.length * layout.columns.length * layout.channels.length);
    requireBytes(saturatingProduct(samples, layout.type.bytes), fileSize - layout.dataOffset);
    return layout;
}

} // namespace txs::io
