// ScanImage writes a page for each saved channel in turn. Its settings are MATLAB assignments: in
// a block after the header and in the Software tag since 2016, and before that in the description.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <tiff.h>

#include "core/parse_number.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_dialects/dialect.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

std::string scanImageSettings(TiffSource& source) {
    constexpr std::uint64_t blockSignature = 0x07030301;
    const std::string_view head = source.file.head();
    const std::string& description = source.descriptions[0];
    std::string settings;
    source.tolerate("list of settings", [&] {
        if (head.size() >= 32 && head.starts_with("II+") &&
            headerField(head, 16, 4) == blockSignature) {
            settings = source.tags.bytesAt(32, headerField(head, 24, 4)) + '\n';
        }
        const TiffTag* software = source.tags.find(TIFFTAG_SOFTWARE);
        if (source.tags.text(software, 3) == "SI.") {
            settings += source.tags.text(software) + '\n';
        }
    });
    const bool old =
        description.starts_with("state.") || description.find("scanimage.SI") != std::string::npos;
    return old ? settings + description : settings;
}

/// Of `2`, `[1;2]` or `[1 2]`.
std::vector<double> matlabNumbers(std::string_view text) {
    std::vector<double> numbers;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("[];, "), text.size());
        if (const std::optional<double> number = parseNumber(text.substr(0, end))) {
            numbers.push_back(*number);
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return numbers;
}

/// Of `{'a' 'b'}`, counting from 1.
std::string matlabString(std::string_view text, double number) {
    for (double at = 1; !text.empty(); ++at) {
        const std::size_t open = text.find('\'');
        const std::size_t close = text.find('\'', open + 1);
        if (close == std::string_view::npos) {
            break;
        }
        if (at == number) {
            return std::string(text.substr(open + 1, close - open - 1));
        }
        text.remove_prefix(close + 1);
    }
    return {};
}

class ScanImageReader {
public:
    ScanImageReader(TiffSource& source, std::string settings)
        : source_(source), settings_(std::move(settings)) {}

    void read() {
        const std::vector<double> saved = matlabNumbers(setting({"channelSave", "channelsSave"}));
        const std::size_t channels = saved.empty() ? count({"numberOfChannelsSave"}) : saved.size();
        TiffSeries& series = source_.layout.series.emplace_back(source_.fullSizePages());
        const std::size_t pages = series.pages.size();
        if (pages < channels) {
            source_.notice(fmt::format("its ScanImage settings list {} channels, but it holds {}; "
                                       "each is read as a frame",
                                       channels, counted(pages, "page")));
            return;
        }
        if (pages % channels != 0) {
            source_.notice(fmt::format("its last frame is left out, since it has {} of the {} "
                                       "channels",
                                       pages % channels, channels));
        }
        std::vector<TiffAxis> axes = frameAxes(pages / channels);
        axes.push_back({'C', channels});
        series.arrange(axes);
        if (saved.size() <= mostScanChannels) {
            for (const double number : saved) {
                series.metadata.channels.push_back(labelOf(number));
            }
        }
        source_.tolerate("list of frame times", [&] { readTimes(series); });
    }

private:
    static constexpr std::size_t mostScanChannels = 256;

    /// The name of a setting changed between releases.
    [[nodiscard]] std::string_view setting(std::initializer_list<std::string_view> names) const {
        std::string_view value;
        for (const std::string_view name : names) {
            value = value.empty() ? valueOnLine(settings_, name) : value;
        }
        return value;
    }

    /// 1 where it is absent, or has no end.
    [[nodiscard]] std::size_t count(std::initializer_list<std::string_view> names) const {
        const double value = parseNumber(setting(names)).value_or(1);
        return value >= 1 && value < 1e9 ? static_cast<std::size_t>(value) : 1;
    }

    [[nodiscard]] std::vector<TiffAxis> frameAxes(std::size_t frames) const {
        const std::size_t slices =
            count({"actualNumSlices", "numSlices", "stackNumSlices", "numberOfZSlices"});
        if (slices == 1 || isAnyOf(setting({"hStackManager.enable"}), {"false", "0"})) {
            return {{'T', frames}};
        }
        if (isAnyOf(setting({"hFastZ.enable", "fastZEnable"}), {"true", "1"})) {
            // A volume ends with the frames taken while the focus flies back.
            const std::size_t volume =
                std::max(slices, count({"numFramesPerVolumeWithFlyback", "numFramesPerVolume"}));
            if (frames % volume == 0 && count({"framesPerSlice"}) == 1) {
                return {{'T', frames / volume}, {'Z', volume}};
            }
        } else if (frames * count({"logAverageFactor"}) == slices * count({"framesPerSlice"}) &&
                   frames % slices == 0) {
            return {{'Z', slices}, {'T', frames / slices}};
        }
        return {{'I', frames}};
    }

    [[nodiscard]] ChannelLabel labelOf(double number) const {
        ChannelLabel label{matlabString(setting({"channelName"}), number)};
        const std::string color = matlabString(setting({"channelMergeColor"}), number);
        for (const auto& [name, value] : {std::pair{"red", 0xFF0000U},
                                          {"green", 0x00FF00U},
                                          {"blue", 0x0000FFU},
                                          {"gray", 0xFFFFFFU}}) {
            label.color = color == name ? value : label.color;
        }
        return label;
    }

    /// Each page's description starts with a few lines of its own.
    void readTimes(TiffSeries& series) const {
        constexpr std::size_t ownBytes = 256;
        std::vector<double> times;
        for (std::size_t frame = 0; frame < series.frames(); ++frame) {
            const TiffTags tags = source_.chain.tagsOf(series.pages[series.position(frame)]);
            const std::string lines = tags.text(tags.find(TIFFTAG_IMAGEDESCRIPTION), ownBytes);
            const std::string_view time = valueOnLine(lines, "frameTimestamps_sec");
            if (time.empty()) {
                return readInterval(series);
            }
            times.push_back(parseNumber(time).value_or(NAN));
        }
        series.metadata.frameTimes = timesFromFirst(std::move(times));
    }

    void readInterval(TiffSeries& series) const {
        const std::optional<double> rate = statedSize(setting({"scanFrameRate", "frameRate"}));
        if (rate && series.metadata.depth == 1) {
            series.metadata.interval =
                checkedInterval(static_cast<double>(count({"logAverageFactor"})) / *rate, "s");
        }
    }

    TiffSource& source_;
    std::string settings_;
};

} // namespace

bool readScanImageDialect(TiffSource& source) {
    std::string settings = scanImageSettings(source);
    if (settings.empty()) {
        return false;
    }
    ScanImageReader(source, std::move(settings)).read();
    return true;
}

} // namespace txs::io
