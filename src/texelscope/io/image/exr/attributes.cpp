#include "io/image/exr/attributes.hpp"

#include <map>
#include <string>

#include <fmt/core.h>

#include "io/image/decoder.hpp"

namespace txs::io {
namespace {

class ExrHeaderWalk {
public:
    explicit ExrHeaderWalk(const InputFile& file) : file_(file), window_(file, 4096) {}

    /// False at the empty name that ends a header.
    bool skipAttribute() {
        const std::string name = text();
        if (name.empty()) {
            return false;
        }
        const std::string type = text();
        const std::uint64_t size = headerField(take(4), 0, 4);
        const std::uint64_t end = at_ + size;
        skipValue(type, size);
        if (at_ != end) {
            failDamaged(fmt::format("its attribute {} has the wrong size", printableExcerpt(name)));
        }
        return true;
    }

private:
    /// As the library does, which reads many types with no regard to the size that is stated.
    void skipValue(const std::string& type, std::uint64_t size) {
        static const std::map<std::string, std::uint64_t> fixedSizes{{"box2f", 16},
                                                                     {"box2i", 16},
                                                                     {"chromaticities", 32},
                                                                     {"compression", 1},
                                                                     {"deepImageState", 1},
                                                                     {"double", 8},
                                                                     {"envmap", 1},
                                                                     {"float", 4},
                                                                     {"int", 4},
                                                                     {"keycode", 28},
                                                                     {"lineOrder", 1},
                                                                     {"m33d", 72},
                                                                     {"m33f", 36},
                                                                     {"m44d", 128},
                                                                     {"m44f", 64},
                                                                     {"rational", 8},
                                                                     {"tiledesc", 9},
                                                                     {"timecode", 8},
                                                                     {"v2d", 16},
                                                                     {"v2f", 8},
                                                                     {"v2i", 8},
                                                                     {"v3d", 24},
                                                                     {"v3f", 12},
                                                                     {"v3i", 12}};
        constexpr std::uint64_t channelBytes = 16;
        if (const auto fixed = fixedSizes.find(type); fixed != fixedSizes.end()) {
            at_ += fixed->second;
        } else if (type == "chlist") {
            while (!text().empty()) {
                at_ += channelBytes;
            }
        } else {
            at_ += type == "floatvector" ? size / 4 * 4 : size;
        }
    }

    std::string_view take(std::size_t count) {
        if (at_ + count > file_.size()) {
            failTruncated();
        }
        at_ += count;
        return {reinterpret_cast<const char*>(window_.at(at_ - count, count)), count};
    }

    std::string text() {
        constexpr std::size_t longest = 255;
        std::string read;
        for (char next = take(1)[0]; next != '\0'; next = take(1)[0]) {
            if (read.size() == longest) {
                failDamaged("a name in its header has no end");
            }
            read += next;
        }
        return read;
    }

    const InputFile& file_;
    FileWindow window_;
    std::uint64_t at_ = 8;
};

} // namespace

void checkExrAttributes(const InputFile& file) {
    constexpr std::uint64_t multiPartFlag = 0x1000;
    const bool multiPart = (headerField(file.head(), 4, 4) & multiPartFlag) != 0;
    ExrHeaderWalk walk(file);
    // A list of headers ends with an empty one.
    for (bool more = true; more;) {
        more = false;
        while (walk.skipAttribute()) {
            more = multiPart;
        }
    }
}

} // namespace txs::io
