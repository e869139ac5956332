#include "io/image/tiff_dialects/ome_set.hpp"
#include "io/image/tiff.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/core.h>
#include <tiff.h>

#include "core/error.hpp"
#include "io/file_ledger.hpp"
#include "io/image/decoder.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

/// Empty if it has none.
std::string omeXmlIn(const InputFile& file, std::size_t most = SIZE_MAX) {
    TiffChain chain(file);
    const TiffTags tags = chain.tagsOf(chain.read(1)[0]);
    for (std::size_t skipped = 0; skipped < 2; ++skipped) {
        std::string text = tags.text(tags.find(TIFFTAG_IMAGEDESCRIPTION, skipped), most);
        if (looksLikeOme(text)) {
            return text;
        }
    }
    return {};
}

/// The last one is kept, since thousands of files may point to one long description.
std::shared_ptr<const OmeDocument> readOmeDescriber(const std::string& path) {
    static std::mutex mutex;
    static FileStatus keptStatus;
    static std::shared_ptr<const OmeDocument> kept;
    const InputFile file(path);
    const FileStatus status = fileStatus(path);
    const std::scoped_lock lock(mutex);
    if (!kept || status.identity != keptStatus.identity || status.bytes != keptStatus.bytes ||
        status.changedNanoseconds != keptStatus.changedNanoseconds) {
        // A companion file is bare XML.
        kept = std::make_shared<const OmeDocument>(looksLikeTiff(file.head()) ? omeXmlIn(file)
                                                                              : readFile(path));
        keptStatus = status;
    }
    return kept;
}

bool contradict(std::string_view uuid, std::string_view other) {
    return !uuid.empty() && !other.empty() && uuid != other;
}

} // namespace

OmeSet::OmeSet(TiffSource& source, std::string_view xml)
    : source_(source), document_(std::make_shared<const OmeDocument>(xml)) {
    const std::string uuid = document_->uuid;
    if (document_->describedIn && document_->series.empty()) {
        followLink(OmeFile(*document_->describedIn));
    }
    findSelf(uuid);
    self_.pages = source.chain.read();
    self_.placed.resize(self_.pages.size());
}

void OmeSet::followLink(const OmeFile& link) {
    const std::string path = pathOf(link);
    if (path.empty()) {
        throw Error(fmt::format("it is kept in {}, which is not beside it", excerpt(link.name)));
    }
    try {
        document_ = readOmeDescriber(path);
    } catch (const std::runtime_error&) {
        throw Error(fmt::format("it is kept in {}, which cannot be read", excerpt(link.name)));
    }
    if (contradict(link.uuid, document_->uuid)) {
        throw Error(fmt::format("the {} beside it is of another set", excerpt(link.name)));
    }
    describer_ = link;
}

/// A file keeps its UUID when it is renamed. One with none can only be known by its name, or as
/// the only one that the description lists.
void OmeSet::findSelf(const std::string& uuid) {
    const OmeDocument& set = *document_;
    const auto byName = set.fileByName.find(nameOf(source_.file.name()));
    const auto byUuid = uuid.empty() ? set.fileByUuid.end() : set.fileByUuid.find(uuid);
    if (byName != set.fileByName.end() &&
        (byUuid == set.fileByUuid.end() || set.files[byName->second].uuid == uuid)) {
        selfIndex_ = byName->second;
    } else if (byUuid != set.fileByUuid.end()) {
        selfIndex_ = byUuid->second;
    } else if (set.files.size() == 1 && !describer_ && uuid.empty()) {
        selfIndex_ = 0;
    }
}

std::vector<const OmeSeries*> OmeSet::ownSeries() const {
    std::vector<const OmeSeries*> own;
    if (describer_ && selfIndex_) {
        for (const std::size_t series : document_->files[*selfIndex_].series) {
            own.push_back(&document_->series[series]);
        }
    } else if (!describer_) {
        for (const OmeSeries& series : document_->series) {
            if (series.runs.empty() ||
                std::any_of(series.runs.begin(), series.runs.end(),
                            [&](const OmeRun& run) { return isSelf(run); })) {
                own.push_back(&series);
            }
        }
    }
    return own;
}

bool OmeSet::isSelf(const OmeRun& run) const {
    return run.file ? run.file == selfIndex_ : !describer_;
}

const OmeFile& OmeSet::fileOf(const OmeRun& run) const {
    return run.file ? document_->files[*run.file] : *describer_;
}

bool OmeSet::isReadElsewhere(const OmeSeries& series) const {
    if (!source_.options.isInput) {
        return false;
    }
    for (const OmeRun& run : series.runs) {
        if (isSelf(run)) {
            break;
        }
        const std::string path = pathOf(fileOf(run));
        if (!path.empty() && source_.options.isInput(path) && isOfSet(path, fileOf(run))) {
            return true;
        }
    }
    return false;
}

std::string OmeSet::pathOf(const OmeFile& file) const {
    std::string_view name = file.name;
    name.remove_prefix(name.starts_with("./") ? 2 : 0);
    if (!source_.options.onDisk || name.find_first_of("/\\") != std::string_view::npos) {
        return {};
    }
    const std::string& own = source_.file.name();
    const std::string path = own.substr(0, own.size() - nameOf(own).size()).append(name);
    return lookFor(path).kind == FileKind::File ? path : "";
}

OmeSet::Member& OmeSet::memberOf(const OmeRun& run) {
    if (isSelf(run)) {
        return self_;
    }
    const OmeFile& file = fileOf(run);
    const auto [entry, added] = others_.try_emplace(&file);
    Member& member = entry->second;
    if (added) {
        member.pages = readPages(file);
        member.placed.resize(member.pages.size());
        if (member.pages.empty()) {
            absent_.push_back(file.name.empty() ? file.uuid : file.name);
        }
    }
    return member;
}

/// A file of the right name may be left from another acquisition.
bool OmeSet::isOfSet(const std::string& path, const OmeFile& file) try {
    constexpr std::size_t rootBytes = 4096;
    const InputFile input(path);
    return looksLikeTiff(input.head()) &&
           !contradict(file.uuid, omeUuidOf(omeXmlIn(input, rootBytes)));
} catch (const std::runtime_error&) {
    return false;
}

TiffPages OmeSet::readPages(const OmeFile& file) try {
    const std::string path = pathOf(file);
    if (path.empty() || !isOfSet(path, file)) {
        return {};
    }
    const InputFile input(path);
    TiffPages pages = TiffChain(input).read();
    source_.layout.otherFiles.push_back({path, input.size()});
    for (TiffDirectory& page : pages) {
        page.file = source_.layout.otherFiles.size();
    }
    return pages;
} catch (const std::runtime_error&) {
    return {};
}

std::string OmeSet::describeAbsent() const {
    return absent_.empty() ? ""
           : absent_.size() == 1
               ? excerpt(absent_[0])
               : fmt::format("{} and {} more", excerpt(absent_[0]), absent_.size() - 1);
}

} // namespace txs::io
