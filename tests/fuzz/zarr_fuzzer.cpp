// A Zarr store's metadata and chunks. The input is keys and contents in turn, with "\n--\n"
// between.
#include <cstdint>
#include <map>

#include "io/image/decoder.hpp"
#include "io/image/zarr/zarr.hpp"
#include "read_image.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace txs;
    std::string_view rest(reinterpret_cast<const char*>(data), size);
    const auto take = [&] {
        constexpr std::string_view divider = "\n--\n";
        const std::string_view part = rest.substr(0, rest.find(divider));
        rest.remove_prefix(std::min(rest.size(), part.size() + divider.size()));
        return part;
    };
    std::map<std::string_view, std::string_view> files;
    while (!rest.empty()) {
        const std::string_view key = take();
        files[key] = take();
    }
    const io::ZarrStore store = [&](const std::string& key) -> std::optional<io::InputFile> {
        fuzz::require(!key.starts_with('/') && ('/' + key).find("/../") == std::string::npos);
        const auto found = files.find(key);
        return found != files.end()
                   ? std::optional(io::InputFile(key, io::Buffer::copyOf(found->second)))
                   : std::nullopt;
    };
    try {
        if (const auto file = io::openZarr("input", store, {.maxPixels = 1 << 14})) {
            fuzz::readWindows(*file);
        }
    } catch (const FileError& error) {
        fuzz::require(std::string_view(error.what()).find('\n') == std::string_view::npos);
    } catch (const io::BadImage& bad) {
        fuzz::require(std::string_view(bad.what()).find('\n') == std::string_view::npos);
    }
    return 0;
}
