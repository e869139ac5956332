#include <cstdlib>

#include "core/limits.hpp"
#include "io/archive/archive_reader.hpp"

/// Our use of libarchive and zlib: the stream, the names and the sizes that members claim.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace txs::io;
    try {
        ArchiveReader reader(
            InputFile("a", Buffer::copyOf({reinterpret_cast<const char*>(data), size})));
        while (reader.next()) {
            try {
                if (!reader.path().starts_with("a/") || reader.path().starts_with("a//") ||
                    reader.content().size() > txs::limits::zipEntryBytes) {
                    std::abort();
                }
            } catch (const BadMember&) {
                continue;
            }
        }
    } catch (const txs::FileError&) {
        return 0;
    }
    return 0;
}
