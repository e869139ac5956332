// The code around FFmpeg: the checks of each container, the index, seeking, and the sound.

#include "io/image/decoder.hpp"
#include "io/video/codecs.hpp"
#include "io/video/video_file.hpp"
#include "read_image.hpp"

namespace {

using namespace txs;

/// One frame and the sound that goes with all of them, which is what a file can steer.
void writeVideo(const io::ImageFile& file, bool lossless) try {
    const io::VideoSource* source = io::videoSourceOf(file);
    if (source == nullptr) {
        return;
    }
    const Image frame({16, 16, 1});
    const auto sink =
        io::videoModule().create({.lossless = lossless,
                                  .format = frame.format(),
                                  .seconds = {0},
                                  .source = source,
                                  .sound = {{0, source->facts().seconds.size() - 1}},
                                  .write = [](std::uint64_t, std::span<const std::byte>) {},
                                  .notice = [](const std::string&) {}});
    sink->append(frame.view());
    sink->finish();
} catch (const Error& refusal) {
    fuzz::require(std::string_view(refusal.what()).find('\n') == std::string_view::npos);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        io::InputFile input("input",
                            io::Buffer::copyOf({reinterpret_cast<const char*>(data), size}));
        const auto file = io::openVideo(std::move(input), {.maxPixels = 1 << 14, .threads = 1});
        const io::ImageInfo& info = file->info();
        file->expect([](std::size_t) { return 0; });
        Image image;
        for (const std::size_t frame : {std::size_t{0}, info.frames - 1, info.frames / 2}) {
            try {
                file->read(frame, image);
                fuzz::require(image.format() == info.format);
            } catch (const FileError& error) {
                fuzz::require(std::string_view(error.what()).find('\n') == std::string_view::npos);
            }
        }
        writeVideo(*file, size % 2 == 0);
    } catch (const io::BadImage& refusal) {
        fuzz::require(std::string_view(refusal.what()).find('\n') == std::string_view::npos);
    }
    return 0;
}
