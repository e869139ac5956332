#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "io/image/tiff_dialects/dialect.hpp"
#include "io/image/tiff_dialects/ome_xml.hpp"

namespace txs::io {

/// The files that one OME description covers, seen from one of them. The others are looked for in
/// its folder, and nowhere else.
class OmeSet {
public:
    /// Throws Error if there is no description to be had.
    OmeSet(TiffSource& source, std::string_view xml);

    [[nodiscard]] const OmeDocument& document() const { return *document_; }
    /// Those that have planes in this file.
    [[nodiscard]] std::vector<const OmeSeries*> ownSeries() const;
    /// Whether another input holds an earlier plane of the series, and so reads all of it.
    [[nodiscard]] bool isReadElsewhere(const OmeSeries& series) const;

    struct Member {
        /// None if the file cannot be had.
        TiffPages pages;
        std::vector<bool> placed;
    };
    /// The file that a run lies in, which is opened the first time.
    Member& memberOf(const OmeRun& run);
    Member& self() { return self_; }
    /// One of the files that could not be had, and how many they are.
    [[nodiscard]] std::string describeAbsent() const;

private:
    [[nodiscard]] bool isSelf(const OmeRun& run) const;
    [[nodiscard]] const OmeFile& fileOf(const OmeRun& run) const;
    /// Empty unless it is a file in this one's folder.
    [[nodiscard]] std::string pathOf(const OmeFile& file) const;
    [[nodiscard]] static bool isOfSet(const std::string& path, const OmeFile& file);
    void followLink(const OmeFile& link);
    void findSelf(const std::string& uuid);
    [[nodiscard]] TiffPages readPages(const OmeFile& file);

    TiffSource& source_;
    std::shared_ptr<const OmeDocument> document_;
    /// The file that holds the description, if it is not this one.
    std::optional<OmeFile> describer_;
    /// This file's place in the description's list.
    std::optional<std::size_t> selfIndex_;
    Member self_;
    std::map<const OmeFile*, Member> others_;
    std::vector<std::string> absent_;
};

} // namespace txs::io
