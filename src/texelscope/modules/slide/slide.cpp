#include "io/image/slide.hpp"

#include <cmath>
#include <cstring>

#include <openslide.h>
#include <tiffio.h>

namespace txs::io {
namespace {

class OpenSlideReader final : public SlideReader {
public:
    explicit OpenSlideReader(openslide_t* slide) : slide_(slide, openslide_close) {}

    [[nodiscard]] std::string error() const override {
        return textOf(openslide_get_error(slide_.get()));
    }

    [[nodiscard]] std::vector<std::pair<std::int64_t, std::int64_t>> levels() const override {
        std::vector<std::pair<std::int64_t, std::int64_t>> sizes;
        for (int level = 0; level < openslide_get_level_count(slide_.get()); ++level) {
            auto& [width, height] = sizes.emplace_back();
            openslide_get_level_dimensions(slide_.get(), level, &width, &height);
        }
        return sizes;
    }

    [[nodiscard]] std::string property(const char* name) const override {
        return textOf(openslide_get_property_value(slide_.get(), name));
    }

    void read(std::size_t level, const Rect& area, std::uint32_t* into) const override {
        const auto number = static_cast<int>(level);
        // It takes the corner at full resolution.
        const double scale = openslide_get_level_downsample(slide_.get(), number);
        openslide_read_region(slide_.get(), into, std::llround(area.x * scale),
                              std::llround(area.y * scale), number, area.width, area.height);
    }

private:
    static std::string textOf(const char* text) { return text != nullptr ? text : ""; }

    std::unique_ptr<openslide_t, void (*)(openslide_t*)> slide_;
};

/// Under libtiff 4.7.1 or later, OpenSlide 3 garbles the last row of tiles that are not JPEG, with
/// no error. The two meet where a conda Python loads its own libtiff for the system's OpenSlide.
bool wouldGarble(const std::string& path) {
    if (strverscmp(openslide_get_version(), "4") >= 0 ||
        strverscmp(TIFFGetVersion(), "LIBTIFF, Version 4.7.1") < 0) {
        return false;
    }
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    const auto quiet = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), quiet, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), quiet, nullptr);
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(
        TIFFOpenExt(path.c_str(), "rmO", options.get()), TIFFClose);
    for (bool more = tiff != nullptr; more; more = TIFFReadDirectory(tiff.get()) == 1) {
        std::uint16_t compression = COMPRESSION_NONE;
        TIFFGetField(tiff.get(), TIFFTAG_COMPRESSION, &compression);
        if (TIFFIsTiled(tiff.get()) != 0 && compression != COMPRESSION_JPEG) {
            return true;
        }
    }
    return false;
}

std::unique_ptr<SlideReader> openReader(const std::string& path) {
    openslide_t* slide = openslide_open(path.c_str());
    return slide != nullptr ? std::make_unique<OpenSlideReader>(slide) : nullptr;
}

} // namespace
} // namespace txs::io

extern "C" [[gnu::visibility("default")]] const void* texelscopeModule() {
    static const txs::io::SlideModule module{txs::io::openReader, txs::io::wouldGarble};
    return &module;
}
