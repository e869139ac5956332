#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/file.hpp"
#include "io/image/image_file.hpp"

// The whole-slide formats that OpenSlide reads for us, as the module "slide".

namespace txs::io {

/// Several of them start as a TIFF does, and mean something else by it.
inline constexpr std::string_view slideExtensions = ".ndpi .mrxs .scn .vms .vmu .bif .svslide";

std::unique_ptr<ImageFile> openSlide(InputFile&& file, const ReadOptions& options);

/// Threads may share one.
class SlideReader {
public:
    virtual ~SlideReader() = default;
    /// Empty unless something has failed. After that, every read does.
    [[nodiscard]] virtual std::string error() const = 0;
    /// The width and the height of each.
    [[nodiscard]] virtual std::vector<std::pair<std::int64_t, std::int64_t>> levels() const = 0;
    /// Empty if it is absent.
    [[nodiscard]] virtual std::string property(const char* name) const = 0;
    /// As packed 0xAARRGGBB, with the colours multiplied by alpha.
    virtual void read(std::size_t level, const Rect& area, std::uint32_t* into) const = 0;
};

struct SlideModule {
    /// Null if it is in no format that OpenSlide knows.
    std::unique_ptr<SlideReader> (*open)(const std::string& path);
    /// Whether the libraries that are loaded would give wrong pixels for it.
    bool (*wouldGarble)(const std::string& path);
};

} // namespace txs::io
