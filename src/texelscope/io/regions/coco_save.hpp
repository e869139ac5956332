#pragma once

#include <string>
#include <vector>

#include "io/regions/text_patch.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {

/// The changes that give each revised image its new annotations in the file as it is now. New ones
/// get ids above `highestId`, which is raised past every id that is seen or given.
TextPatch patchCoco(const std::string& path, const std::vector<Revision>& revisions,
                    std::uint64_t& highestId, Writing& writing);

/// A new file, which is written an image at a time.
class CocoWriter {
public:
    CocoWriter(const std::string& path, Writing& writing);
    void add(const std::string& fileName, const Revision& image);
    void finish();

private:
    void put(std::string_view text);

    AtomicFile file_;
    Writing& writing_;
    std::vector<Json> images_;
    std::vector<Json> categories_;
    std::map<std::string, std::size_t> categoryIds_;
    std::size_t annotations_ = 0;

    std::size_t categoryId(const std::string& name);
};

} // namespace txs::io::region_io
