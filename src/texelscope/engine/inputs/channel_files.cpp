#include "engine/inputs/channel_files.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "io/file.hpp"
#include "io/file_ledger.hpp"
#include "io/image/calibrated.hpp"
#include "io/image/chosen_frames.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

/// Where a path has a word: at one place, or at several, as "dapi/A01_dapi.tif" does.
struct WordPlaces {
    std::size_t word = 0;
    std::vector<std::size_t> starts{};
};

/// In any letter case.
std::vector<WordPlaces> placesOfWords(const std::string& path,
                                      const std::vector<std::string>& words) {
    const std::string stem =
        io::lowerCase(path.substr(0, path.size() - io::extensionOf(path).size()));
    std::vector<WordPlaces> all;
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string word = io::lowerCase(words[index]);
        std::vector<std::size_t> starts;
        for (std::size_t at = stem.find(word); at != std::string::npos;
             at = stem.find(word, at + word.size())) {
            // "ch1" is not in "ch10", nor "1" in "01".
            const std::size_t end = at + word.size();
            if ((at == 0 || !io::isDigit(word.front()) || !io::isDigit(stem[at - 1])) &&
                (!io::isDigit(word.back()) || !io::isDigit(stem[end]))) {
                starts.push_back(at);
            }
        }
        // The last are tried first, and so are named in a message.
        for (std::size_t first = starts.size(); first-- > 0;) {
            all.push_back({index, {starts[first]}});
            if (first + 1 < starts.size()) {
                all.push_back(
                    {index, {starts.begin() + static_cast<std::ptrdiff_t>(first), starts.end()}});
            }
        }
    }
    return all;
}

/// The file with another word in those places: as it was typed, or else in a usual letter case.
std::string withOtherWord(const std::string& path, const WordPlaces& places, std::size_t length,
                          const std::string& word) {
    std::string capital = io::lowerCase(word);
    capital.front() = io::upperCase(word).front();
    std::string typed;
    for (const std::string& spelling : {word, io::upperCase(word), io::lowerCase(word), capital}) {
        std::string other = path;
        for (auto start = places.starts.rbegin(); start != places.starts.rend(); ++start) {
            other.replace(*start, length, spelling);
        }
        if (io::lookFor(other).kind == io::FileKind::File) {
            return other;
        }
        typed = typed.empty() ? other : typed;
    }
    return typed;
}

/// Copies all of `from` into the channels of `into` from `first` on.
void copyIntoChannels(ImageView from, MutableImageView into, std::size_t first) {
    withAnySampleType(from.format.type, [&]<typename Sample>(Sample) {
        const auto own = static_cast<std::size_t>(from.format.channels);
        const auto all = static_cast<std::size_t>(into.format.channels);
        const auto width = static_cast<std::size_t>(from.format.width);
        for (int y = 0; y < from.format.height; ++y) {
            for (std::size_t channel = 0; channel < own; ++channel) {
                const Sample* source = from.row<Sample>(y) + channel;
                Sample* target = into.row<Sample>(y) + first + channel;
                for (std::size_t x = 0; x < width; ++x) {
                    target[x * all] = source[x * own];
                }
            }
        }
    });
}

/// Only if each is a known dye, since the others' colours might be the same.
void colorByDyes(std::vector<ChannelLabel>& labels) {
    constexpr auto dyes =
        std::to_array<std::pair<std::string_view, std::uint32_t>>({{"dapi", 0x0000ff},
                                                                   {"hoechst", 0x0000ff},
                                                                   {"gfp", 0x00ff00},
                                                                   {"fitc", 0x00ff00},
                                                                   {"rfp", 0xff0000},
                                                                   {"cherry", 0xff0000},
                                                                   {"tritc", 0xff0000},
                                                                   {"cy3", 0xff0000},
                                                                   {"cy5", 0xff00ff}});
    std::vector<ChannelLabel> colored = labels;
    for (ChannelLabel& label : colored) {
        const auto* dye = std::ranges::find_if(dyes, [&](const auto& known) {
            return io::lowerCase(label.name).find(known.first) != std::string::npos;
        });
        if (dye == dyes.end()) {
            return;
        }
        label.color = label.color.value_or(dye->second);
    }
    labels = std::move(colored);
}

class JoinedChannels final : public io::ImageFile {
public:
    JoinedChannels(const std::vector<std::string>& paths, const io::ReadOptions& options) {
        for (const std::string& path : paths) {
            files_.push_back(io::openImage(path, options));
        }
        const auto calibrations = [&](const auto& file) {
            return file->info().metadata.calibration;
        };
        if (std::ranges::adjacent_find(files_, std::not_equal_to(), calibrations) != files_.end()) {
            for (std::unique_ptr<io::ImageFile>& file : files_) {
                file = io::withCalibratedValues(std::move(file));
            }
        }
        info_ = files_.front()->info();
        info_.format.channels = 0;
        info_.format.dataChannels = true;
        std::vector<ChannelLabel> labels;
        for (std::size_t index = 0; index < files_.size(); ++index) {
            const io::ImageInfo& own = files_[index]->info();
            requireAlike(paths[index], own, paths.front());
            info_.format.channels += own.format.channels;
            info_.marksMissing = info_.marksMissing || own.marksMissing;
            info_.lossy = info_.lossy || own.lossy;
            addLabels(labels, options.channelFiles[index], own);
        }
        colorByDyes(labels);
        info_.metadata.channels = labels;
        info_.metadata.colorTags.clear();
        for (Series& series : info_.series) {
            series.metadata.channels = labels;
        }
    }

    [[nodiscard]] const io::ImageInfo& info() const override { return info_; }

    void read(std::size_t frame, Image& into) override {
        readWindow(frame, Rect::of(info_.format.size()), into);
    }

    MissingSamples findMissing(std::size_t frame, ImageView /*pixels*/) override {
        Image again;
        return info_.marksMissing ? readWindow(frame, Rect::of(info_.format.size()), again)
                                  : MissingSamples{};
    }

    MissingSamples readWindow(std::size_t frame, const Rect& area, Image& into) override {
        MissingSamples all;
        std::size_t first = 0;
        Image part;
        for (const std::unique_ptr<io::ImageFile>& file : files_) {
            MissingSamples own = file->readWindow(frame, area, part);
            into.reset(info_.format.resized(area.size()));
            copyIntoChannels(part.view(), into.view(), first);
            if (!own.empty()) {
                all.channels.resize(static_cast<std::size_t>(info_.format.channels));
                std::ranges::move(own.channels, &all.channels[first]);
            }
            first += static_cast<std::size_t>(part.format().channels);
        }
        return all;
    }

    [[nodiscard]] io::FrameGrid gridOf(std::size_t frame) const override {
        return {info_.format, files_.front()->gridOf(frame).block};
    }

    void expect(const io::ExpectedReads& reads) override {
        for (const std::unique_ptr<io::ImageFile>& file : files_) {
            file->expect(reads);
        }
    }

private:
    void requireAlike(const std::string& path, const io::ImageInfo& own,
                      const std::string& firstPath) const {
        const io::ImageInfo& first = files_.front()->info();
        if (!own.uniform) {
            throw FileError(path, "its frames differ in size or type, so it cannot be a channel");
        }
        if (own.format.size() != first.format.size() || own.format.type != first.format.type ||
            own.frames != first.frames) {
            throw FileError(path,
                            fmt::format("it has {} of {}, and {} has {} of {}, so they cannot "
                                        "be one image's channels",
                                        io::counted(own.frames, "frame"), describe(own.format),
                                        firstPath, first.frames, describe(first.format)));
        }
    }

    static void addLabels(std::vector<ChannelLabel>& labels, const std::string& word,
                          const io::ImageInfo& own) {
        const std::vector<ChannelLabel>& known = own.metadata.channels;
        for (std::size_t channel = 0; std::cmp_less(channel, own.format.channels); ++channel) {
            labels.push_back({own.format.channels == 1 ? word : fmt::format("{} {}", word, channel),
                              channel < known.size() ? known[channel].color : std::nullopt});
        }
    }

    std::vector<std::unique_ptr<io::ImageFile>> files_;
    io::ImageInfo info_;
};

} // namespace

std::vector<std::string> channelFilesOf(const std::string& path,
                                        const std::vector<std::string>& words) {
    std::set<std::vector<std::string>> whole;
    std::string lacking;
    for (const WordPlaces& places : placesOfWords(path, words)) {
        std::vector<std::string> files;
        for (std::size_t word = 0; word < words.size(); ++word) {
            files.push_back(
                word == places.word
                    ? path
                    : withOtherWord(path, places, words[places.word].size(), words[word]));
        }
        const auto absent = std::ranges::find_if(files, [&](const std::string& file) {
            return file != path && io::fileStatus(file).kind != io::FileKind::File;
        });
        if (absent == files.end()) {
            whole.insert(std::move(files));
        } else if (lacking.empty()) {
            lacking = *absent;
        }
    }
    if (whole.size() > 1) {
        throw FileError(path, fmt::format("--channel-files fits it in two ways, as {} and as {}; "
                                          "give longer words",
                                          fmt::join(*whole.begin(), " + "),
                                          fmt::join(*whole.rbegin(), " + ")));
    }
    if (whole.empty() && !lacking.empty()) {
        throw FileError(path, fmt::format("its channel {} is missing; restore that, or drop this "
                                          "file with --exclude",
                                          lacking));
    }
    return whole.empty() ? std::vector<std::string>() : *whole.begin();
}

FileError noChannelWord(const std::string& path, const std::vector<std::string>& words) {
    return {path, fmt::format("its name has none of the words of --channel-files ({}); give the "
                              "words in which the channels' files differ",
                              fmt::join(words, ", "))};
}

std::unique_ptr<io::ImageFile> openChannelFiles(const std::string& path,
                                                const io::ReadOptions& options) {
    const std::vector<std::string> files = channelFilesOf(path, options.channelFiles);
    if (files.empty()) {
        // A file that cannot be opened at all says so.
        const io::InputFile there(path);
        throw noChannelWord(path, options.channelFiles);
    }
    io::ReadOptions whole = options;
    whole.frames.reset();
    whole.difference = false;
    whole.isInput = nullptr;
    return io::withChosenFrames(std::make_unique<JoinedChannels>(files, whole), path, options);
}

} // namespace txs::engine
