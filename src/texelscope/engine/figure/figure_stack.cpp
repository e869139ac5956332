#include "engine/figure/figure_stack.hpp"

#include <algorithm>

#include "engine/job/job.hpp"
#include "engine/picture/channels.hpp"

namespace txs::engine {
namespace {

/// One frame as it was read, and with NaN for its missing samples.
struct FigureFrame {
    Image stored{};
    Image marked{};
    Picture picture;
    ImageView shown = picture.withNanForMissing(marked);

    FigureFrame(io::ImageFile& file, std::size_t frame, const std::string& path)
        : picture(readPicture(file, frame, path, stored)) {}
};

/// As the viewer opens it.
std::vector<Window> startingWindows(const FigureFrame& first, bool separate) {
    const ImageFormat& format = first.stored.format();
    std::vector<Window> windows = autoWindows(first.shown);
    windows.resize(static_cast<std::size_t>(format.colorChannels()));
    if (!separate) {
        Window shared = windows.front();
        for (const Window& own : windows) {
            shared = {std::min(shared.low, own.low), std::max(shared.high, own.high)};
        }
        const bool photograph = format.type == SampleType::U8 && shared.high >= 64;
        std::ranges::fill(windows, photograph ? Window{0, 255} : shared);
    }
    return windows;
}

std::vector<Shading> shadingsFor(const FigureSpec& spec, const FigureFrame& first,
                                 const io::ImageInfo& info) {
    const ImageFormat& format = first.stored.format();
    const std::vector<ChannelLabel>& labels = info.seriesOf(0).metadata.channels;
    const std::vector<Window> windows = startingWindows(first, startsAsComposite(format, labels));
    const std::optional<int> render = linearPictureAt(info);
    std::vector<Shading> shadings;
    for (int channel = 0; channel < format.colorChannels(); ++channel) {
        const auto names = [&](const std::string& wanted) {
            return wanted.empty() ||
                   channelNamed(wanted, format.colorChannels(), labels, "to show") == channel;
        };
        Shading shading{channel, windows.at(static_cast<std::size_t>(channel))};
        shading.srgb = render && channel >= *render && channel < *render + 3;
        shading.window = shading.srgb ? Window{0, 1} : shading.window;
        std::uint32_t color = startingColor(format, labels, channel);
        for (const auto& [name, given] : spec.colors) {
            color = names(name) ? given : color;
        }
        for (const auto& [name, given] : spec.windows) {
            shading.window = names(name) ? given : shading.window;
        }
        shading.colors = rampTo(color);
        if (info.metadata.inverted) {
            std::ranges::reverse(shading.colors);
        }
        if (spec.channels.empty() ? !render || shading.srgb
                                  : std::ranges::count_if(spec.channels, names) > 0) {
            shadings.push_back(shading);
        }
    }
    return shadings;
}

class FigureStack final : public io::ImageFile {
public:
    FigureStack(std::unique_ptr<io::ImageFile> stack, std::string path, const Job& job,
                device::Device& device, Notices& notices)
        : stack_(std::move(stack)), path_(std::move(path)), job_(job), device_(device),
          notices_(notices), first_(*stack_, 0, path_),
          shadings_(shadingsFor(*job.figure, first_, stack_->info())) {
        const io::ImageInfo& source = stack_->info();
        const FigureLayout layout(source.format.size(), shadings_.size(),
                                  first_.picture.metadata().pixelSize, job.figure->style);
        info_ = {.format = {layout.size().width, layout.size().height, 3},
                 .frames = source.frames,
                 .uniform = source.uniform,
                 .extension = source.extension,
                 .metadata = layout.describe(source.metadata)};
    }

    [[nodiscard]] const io::ImageInfo& info() const override { return info_; }
    [[nodiscard]] Origin originOf(std::size_t frame) const override {
        return stack_->originOf(frame);
    }

    void read(std::size_t frame, Image& into) override {
        into = frame == 0 ? draw(first_) : draw(FigureFrame(*stack_, frame, path_));
    }

    MissingSamples findMissing(std::size_t /*frame*/, ImageView /*pixels*/) override { return {}; }

private:
    Image draw(const FigureFrame& frame) {
        const ImageFormat& format = frame.stored.format();
        if (format.channels != first_.stored.format().channels) {
            throw Error("its pages differ in their channels; pick those that agree with --frames");
        }
        auto regions = std::make_shared<const io::RegionSet>();
        if (job_.regions) {
            regions = selectedRegions(job_, frame.picture, device_, notices_);
        }
        const FigureStyle& style = job_.figure->style;
        const std::optional<PixelSize>& pixel = frame.picture.metadata().pixelSize;
        if (style.bar && !pixel) {
            notices_.once(path_, "its pixel size is unknown, so the figure has no scale bar; give "
                                 "--pixel-size, or --bar none");
        }
        return drawFigure({frame.shown, shadings_, format.hasAlpha(), regions->regions,
                           regions->marks, pixel, frame.picture.metadata().channels},
                          style);
    }

    std::unique_ptr<io::ImageFile> stack_;
    std::string path_;
    const Job& job_;
    device::Device& device_;
    Notices& notices_;
    FigureFrame first_;
    std::vector<Shading> shadings_;
    io::ImageInfo info_;
};

} // namespace

std::unique_ptr<io::ImageFile> figureStack(std::unique_ptr<io::ImageFile> stack,
                                           const std::string& path, const Job& job,
                                           device::Device& device, Notices& notices) {
    return std::make_unique<FigureStack>(std::move(stack), path, job, device, notices);
}

} // namespace txs::engine
