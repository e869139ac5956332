#include "engine/inputs/members.hpp"

#include <utility>

#include "io/image/image_file.hpp"

namespace txs::engine {

Members::Members(const std::string& archive, Selection selection, const std::atomic<bool>* stop)
    : selection_(std::move(selection)), reader_(io::InputFile(archive), stop) {}

bool Members::next() {
    const std::string& archive = reader_.file().name();
    while (reader_.next()) {
        const std::string& path = reader_.path();
        if (io::hasImageExtension(path) || selection_.includes(path)) {
            anyImage_ = true;
            if (!selection_.excludes(path, archive.size() + 1)) {
                return true;
            }
        }
    }
    if (!anyImage_) {
        throw FileError(archive, "the archive holds no file with an image extension; check it, or "
                                 "name its files with --include");
    }
    return false;
}

bool holdsImages(const std::string& path) {
    try {
        return io::hasArchiveExtension(path) && Members(path, {}).next();
    } catch (const FileError&) {
        return false;
    }
}

void MemberIndex::add(std::size_t entry, std::size_t number, const io::ArchiveReader& reader) {
    const io::MemberHeader& header = reader.header();
    places_.resize(entry);
    places_.push_back({number, header.link ? std::nullopt : header.offset, header.size.value_or(0),
                       reader.file().status().modifiedNanoseconds});
}

void MemberIndex::putAside(Place& place) {
    place.expected = false;
    try {
        const io::InputFile content = open_->reader().content();
        place.size = content.size();
        place.aside = aside_.put(io::readFile(content));
    } catch (const io::BadMember&) {
        return; // It fails in its turn.
    }
}

io::InputFile MemberIndex::read(std::size_t entry, const std::string& archive,
                                const std::string& path) {
    Place& place = places_[entry];
    if (io::fileStatus(archive).modifiedNanoseconds != place.archiveModified) {
        throw FileError(archive, "the archive has changed or gone; open it again");
    }
    if (place.offset) {
        return io::InputFile(archive).part(path, *place.offset, place.size);
    }
    const std::lock_guard lock(mutex_);
    place.expected = false;
    if (const std::optional<std::uint64_t> at = std::exchange(place.aside, std::nullopt)) {
        io::Buffer bytes(place.size);
        if (aside_.take(*at, bytes.data(), bytes.size())) {
            return {path, std::move(bytes)};
        }
    }
    try {
        if (!open_ || openEntry_ != entry - place.number || passed_ > place.number) {
            open_.emplace(archive, selection_);
            openEntry_ = entry - place.number;
            passed_ = 0;
        }
        for (; passed_ <= place.number; ++passed_) {
            if (!open_->next()) {
                throw FileError(archive, "the archive has changed; open it again");
            }
            if (Place& passed = places_[openEntry_ + passed_]; passed.expected) {
                putAside(passed);
            }
        }
        return open_->reader().content();
    } catch (const FileError&) {
        open_.reset();
        throw;
    }
}

} // namespace txs::engine
