#include "io/image/tiff_dialects/dialect.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/core.h>
#include <tiff.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "io/image/decoder.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

/// Whole-slide scanners and some libraries leave the levels of a tiled pyramid unmarked.
bool isUnmarkedPyramid(const TiffPages& pages) {
    const auto breaksPyramid = [](const TiffDirectory& above, const TiffDirectory& level) {
        const double scale = static_cast<double>(level.width) / std::max(above.width, 1U);
        return !level.tiled || scale > 0.75 || std::abs(scale * above.height - level.height) > 2;
    };
    return pages[0].tiled &&
           std::adjacent_find(pages.begin(), pages.end(), breaksPyramid) == pages.end();
}

} // namespace

TiffSource::TiffSource(const InputFile& input, const ReadOptions& readOptions)
    : file(input), options(readOptions), chain(input), first(chain.read(1)[0]),
      tags(chain.tagsOf(first)), descriptions{tags.text(tags.find(TIFFTAG_IMAGEDESCRIPTION)),
                                              tags.text(tags.find(TIFFTAG_IMAGEDESCRIPTION, 1))} {}

TiffPages TiffSource::fullSizePages() {
    TiffPages pages;
    std::ranges::copy_if(chain.read(), std::back_inserter(pages),
                         [](const TiffDirectory& page) { return !page.reduced && !page.isMask; });
    if (pages.empty() || isUnmarkedPyramid(pages)) {
        return {pages.empty() ? first : pages[0]};
    }
    return pages;
}

std::string_view TiffSource::description(bool (*test)(std::string_view)) const {
    const auto* found = std::find_if(descriptions.begin(), descriptions.end(), test);
    return found == descriptions.end() ? std::string_view() : *found;
}

void TiffSource::notice(std::string text) {
    constexpr std::size_t mostNotices = 8;
    std::vector<std::string>& notices = layout.notices;
    if (notices.size() < mostNotices &&
        std::find(notices.begin(), notices.end(), text) == notices.end()) {
        notices.push_back(std::move(text));
    }
}

void TiffSource::tolerate(std::string_view what, const std::function<void()>& read) {
    try {
        read();
    } catch (const FileError&) {
        throw;
    } catch (const Error& nonsense) {
        notice(fmt::format("its {} is ignored: {}", what, printableExcerpt(nonsense.what())));
    } catch (const BadImage&) {
        notice(fmt::format("its {} is ignored: it is cut short", what));
    }
}

std::string_view valueOnLine(std::string_view text, std::string_view name) {
    for (std::size_t at = text.find(name); at != std::string_view::npos;
         at = text.find(name, at + 1)) {
        if (at == 0 || text[at - 1] == '\n' || text[at - 1] == '\r' || text[at - 1] == '.') {
            std::string_view rest = text.substr(at + name.size());
            rest.remove_prefix(rest.starts_with(' ') ? 1 : 0);
            if (rest.starts_with('=')) {
                return trimmed(takeLine(rest).substr(1));
            }
        }
    }
    return {};
}

std::optional<double> statedSize(std::string_view text) {
    const std::optional<double> value = text.empty() ? 0 : parseNumber(trimmed(text));
    if (!value || !std::isfinite(*value)) {
        throw Error(fmt::format("{} is no size", excerpt(text)));
    }
    return *value == 0 ? std::nullopt : value;
}

std::optional<PixelSize> checkedPixelSize(double x, double y, std::string_view unit) {
    PixelSize size{x, y, tidyUnit(trimmed(unit))};
    if (size.unit.empty()) {
        return std::nullopt;
    }
    // Within these, no area overflows or vanishes.
    if (!(x > 1e-30 && y > 1e-30 && x < 1e30 && y < 1e30)) {
        throw Error(fmt::format("no pixel is {} by {}", x, y));
    }
    return size;
}

double checkedInterval(double time, std::string_view unit) {
    const std::optional<double> seconds = toSeconds(time, unit);
    if (!seconds || !(*seconds > 0 && std::isfinite(*seconds))) {
        throw Error(fmt::format("{} {} is no interval", time, excerpt(unit)));
    }
    return *seconds;
}

std::vector<double> timesFromFirst(std::vector<double> times) {
    const double start = times.empty() ? 0 : times[0];
    bool advances = false;
    for (double& time : times) {
        time -= start;
        advances |= time != 0;
        if (!std::isfinite(time)) {
            throw Error("a frame's time is no number");
        }
    }
    return advances ? times : std::vector<double>();
}

} // namespace txs::io
