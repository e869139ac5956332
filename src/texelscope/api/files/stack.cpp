#include <cstring>
#include <limits>

#include <fmt/core.h>

#include "engine/batch/feed.hpp"
#include "options.hpp"

namespace texelscope {

using namespace txs::api;

struct Stack::State {
    State(const std::string& path, std::unique_ptr<txs::io::ImageFile> opened,
          const txs::io::ReadOptions& options)
        : file(std::move(opened)) {
        const txs::io::ImageInfo& stored = file->info();
        const txs::Metadata& metadata = stored.metadata;
        const txs::PixelSize pixel = metadata.pixelSize.value_or(txs::PixelSize{});
        info = {path,
                toShape(stored.format, stored.frames),
                stored.uniform,
                metadata.depth,
                metadata.timePoints,
                pixel.x,
                pixel.y,
                pixel.unit,
                metadata.meanInterval()};
        for (const txs::ChannelLabel& channel : metadata.channels) {
            info.channelNames.push_back(channel.name);
        }
        for (const txs::Size level : stored.levels) {
            info.levels.emplace_back(level.width, level.height);
        }
        if (stored.marksMissing && !isFloating(stored.format.type)) {
            info.shape.type = toInstalled(withNan(stored.format.type));
            options.warn(fmt::format("{}: it is read as {}, so that its missing samples can be NaN",
                                     path, toString(withNan(stored.format.type))));
        }
    }

    /// The floats that hold those integers.
    static txs::SampleType withNan(txs::SampleType type) {
        return bytesPerSample(type) <= 2 ? txs::SampleType::F32 : txs::SampleType::F64;
    }

    void checkFrames(std::size_t first, std::size_t count) const {
        if (first > info.shape.frames || count > info.shape.frames - first) {
            throw txs::Error(fmt::format("{}: it has {} frames, so frame {} cannot be read",
                                         info.path, info.shape.frames,
                                         std::max(first, info.shape.frames)));
        }
    }

    void read(std::size_t frame, txs::Image& into,
              const std::optional<txs::Rect>& area = {}) const {
        const txs::MissingSamples missing = file->readWindow(
            frame, area ? *area : txs::Rect::of(file->gridOf(frame).format.size()), into);
        if (file->info().marksMissing && !isFloating(into.format().type)) {
            into = txs::Image::copyOf(into.view(), withNan(into.format().type));
            missing.paint(into.view(), std::numeric_limits<double>::quiet_NaN());
        }
    }

    [[nodiscard]] DecodedFrame decode(std::size_t frame,
                                      const std::optional<txs::Rect>& area) const {
        checkFrames(frame, 1);
        const auto image = std::make_shared<txs::Image>();
        read(frame, *image, area);
        const ArrayShape shape = toShape(image->format(), 1);
        return {{shape, image->view().data, packedStrides(shape)}, image};
    }

    std::unique_ptr<txs::io::ImageFile> file;
    StackInfo info;
};

Stack Stack::open(const std::string& path, const ReadOptions& options) {
    return callingFiles([&] {
        txs::io::ReadOptions read = toEngine(options);
        read.inWindows = true;
        return Stack(std::make_shared<State>(path, txs::engine::Input{path}.open(read), read));
    });
}

Stack Stack::decode(const void* bytes, std::size_t size, const ReadOptions& options) {
    return callingFiles([&] {
        const txs::io::ReadOptions read = toEngine(options);
        const std::string name = "the bytes";
        return Stack(std::make_shared<State>(
            name, txs::io::openImageBytes({static_cast<const char*>(bytes), size}, name, read),
            read));
    });
}

const StackInfo& Stack::info() const {
    return state_->info;
}

DecodedFrame Stack::read(std::size_t frame) const {
    return callingFiles([&] { return state_->decode(frame, std::nullopt); });
}

DecodedFrame Stack::read(std::size_t frame, int x, int y, int width, int height) const {
    return callingFiles([&] { return state_->decode(frame, txs::Rect{x, y, width, height}); });
}

void Stack::readInto(std::size_t first, std::size_t count, void* into, std::size_t bytes) const {
    callingFiles([&] {
        state_->checkFrames(first, count);
        if (!info().uniform) {
            throw txs::FileError(info().path,
                                 "its frames differ in size or type; read them one at a time");
        }
        const auto frameBytes = static_cast<std::size_t>(packedStrides(info().shape).frame);
        if (count > 0 && (into == nullptr || bytes / count < frameBytes)) {
            throw txs::Error(fmt::format("{} frames of {} bytes do not fit in {}", count,
                                         frameBytes, into != nullptr ? bytes : 0));
        }
        auto* memory = static_cast<std::byte*>(into);
        if (state_->file->info().frames > 0 && (count == 0 || !state_->file->info().marksMissing)) {
            state_->file->readFrames(first, count, memory);
            return;
        }
        txs::Image image;
        for (std::size_t index = 0; index < count; ++index) {
            state_->read(first + index, image);
            std::memcpy(memory + index * frameBytes, image.view().data, frameBytes);
        }
    });
}

std::vector<std::string> listInputs(const Inputs& inputs, const ReadOptions& options) {
    return callingFiles([&] {
        const auto list = listAll(inputs);
        list->keepOneOfEachSet(toEngine(options).channelFiles);
        std::vector<std::string> paths;
        paths.reserve(list->size());
        for (std::size_t index = 0; index < list->size(); ++index) {
            paths.push_back(list->path(index));
        }
        return paths;
    });
}

struct InputReader::State {
    explicit State(txs::engine::Job planned) : job(std::move(planned)) {}

    txs::engine::Job job;
    txs::engine::Feed feed{job};
};

InputReader::InputReader(const Inputs& inputs, const ReadOptions& options)
    : state_(callingFiles([&] {
          txs::io::ReadOptions read = toEngine(options);
          const auto list = listAll(inputs);
          keepShard(inputs, list, read);
          return std::make_shared<State>(txs::engine::Job{.inputs = list, .read = read});
      })) {}

std::optional<Stack> InputReader::next() {
    return callingFiles([&]() -> std::optional<Stack> {
        const txs::io::ReadOptions& read = state_->job.read;
        for (auto taken = state_->feed.take(1); !taken.empty(); taken = state_->feed.take(1)) {
            txs::engine::Input& input = taken.front();
            if (!input.problem.empty()) {
                throw FileError(txs::engine::inWordsOf(txs::engine::Face::Library, input.problem));
            }
            // One file of a set stands for all of them, and the others have no frames.
            if (auto file = input.open(read); file->info().frames > 0) {
                return Stack(std::make_shared<Stack::State>(input.path, std::move(file), read));
            }
        }
        return std::nullopt;
    });
}

} // namespace texelscope
