#include "document/label_files.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "document/document.hpp"
#include "document/paths.hpp"
#include "io/paths.hpp"
#include "io/regions/format.hpp"

namespace txs::document {
namespace {

template <typename Record>
void appendFromFile(std::vector<Record>& all, std::vector<Record> own, std::uint64_t file) {
    for (Record& record : own) {
        record.origin |= file << fileShift;
        all.push_back(std::move(record));
    }
}

constexpr std::uint64_t ownOriginBits = (std::uint64_t{1} << fileShift) - 1;

std::shared_ptr<const Region> withOrigin(Region region, std::uint64_t origin) {
    region.origin = origin;
    return std::make_shared<const Region>(std::move(region));
}

bool isDrawn(const Mark& mark) {
    return mark.origin == 0;
}

/// Only a set that follows frames may be asked for one.
io::RegionTarget targetIn(const io::LabelSet& set, io::RegionTarget target) {
    target.frames = set.isPerFrame() ? target.frames : 0;
    return target;
}

class JoinedLabels final : public io::RegionSource {
public:
    explicit JoinedLabels(std::vector<std::shared_ptr<io::RegionSource>> sources)
        : sources_(std::move(sources)) {}

    std::shared_ptr<const io::RegionSet> regionsFor(const io::RegionTarget& target) override {
        std::shared_ptr<const io::RegionSet> all = none_;
        for (const std::shared_ptr<io::RegionSource>& source : sources_) {
            const std::shared_ptr<const io::RegionSet> own = regionsIn(*source, target);
            if (all == none_) {
                all = own;
            } else if (own != none_) {
                auto both = std::make_shared<io::RegionSet>(*all);
                appendFromFile(both->regions, own->regions, 0);
                appendFromFile(both->marks, own->marks, 0);
                all = std::move(both);
            }
        }
        return all;
    }
    [[nodiscard]] bool isPerImage() const override {
        return std::ranges::any_of(sources_, &io::RegionSource::isPerImage);
    }
    [[nodiscard]] bool isPerFrame() const override {
        return std::ranges::any_of(sources_, &io::RegionSource::isPerFrame);
    }
    // The first file speaks for all.
    [[nodiscard]] std::vector<io::RegionTarget> images() const override {
        return sources_.front()->images();
    }
    [[nodiscard]] std::vector<std::string> classes() const override {
        return sources_.front()->classes();
    }
    [[nodiscard]] std::vector<std::string> classIds() const override {
        return sources_.front()->classIds();
    }

private:
    std::shared_ptr<const io::RegionSet> regionsIn(io::RegionSource& source,
                                                   const io::RegionTarget& target) const {
        try {
            return source.regionsFor(target);
        } catch (const io::Unlabelled&) {
            return none_;
        }
    }

    std::vector<std::shared_ptr<io::RegionSource>> sources_;
    std::shared_ptr<const io::RegionSet> none_ = std::make_shared<io::RegionSet>();
};

} // namespace

LabelFiles::LabelFiles(Sets sets, std::vector<Mark> lines) : sets_(std::move(sets)) {
    if (leavesLinesLoose()) {
        loose_ = std::move(lines);
    }
}

void LabelFiles::add(std::shared_ptr<io::LabelSet> set) {
    if (std::ranges::any_of(sets_,
                            [&](auto& open) { return isSameFile(open->path(), set->path()); })) {
        throw FileError(set->path(), "it is open already");
    }
    sets_.push_back(std::move(set));
}

std::vector<std::string> LabelFiles::paths() const {
    std::vector<std::string> all;
    for (const auto& set : sets_) {
        if (set->path() != linesFolder()) {
            all.push_back(set->path());
        }
    }
    return all;
}

bool LabelFiles::isPerImage() const {
    return std::ranges::any_of(sets_, &io::LabelSet::isPerImage);
}

bool LabelFiles::isPerFrame() const {
    return std::ranges::any_of(sets_, &io::LabelSet::isPerFrame);
}

std::string LabelFiles::keyOf(const io::RegionTarget& target) const {
    return (isPerFrame() ? std::to_string(target.frame) : "") +
           (isPerImage() && !target.imagePath.empty() ? io::absolutePath(target.imagePath) : "");
}

FrameLabels LabelFiles::read(const io::RegionTarget& target,
                             const std::function<void(const Error&)>& failed) const {
    FrameLabels frame{target};
    for (const auto& set : sets_) {
        std::shared_ptr<const io::ImageLabels>& own = frame.read.emplace_back();
        try {
            own = set->read(targetIn(*set, target));
        } catch (const Error& error) {
            failed(error);
        }
    }
    return frame;
}

io::Edition LabelFiles::contentsOf(const FrameLabels& frame) const {
    io::Edition all;
    for (std::size_t file = 0; file < frame.read.size(); ++file) {
        if (const auto& image = frame.read[file]) {
            for (std::shared_ptr<const Region>& region : sets_[file]->regionsOf(*image)) {
                all.regions.push_back(
                    file == 0 ? std::move(region)
                              : withOrigin(*region, region->origin | file << fileShift));
            }
            appendFromFile(all.marks, sets_[file]->marksOf(*image), file);
        }
    }
    appendFromFile(all.marks, loose_, 0);
    return all;
}

void LabelFiles::edit(const FrameLabels& frame, io::Edition now) {
    // The last is for loose lines.
    std::vector<io::Edition> shares(sets_.size() + 1);
    if (sets_.size() == 1) {
        shares.front().regions = std::exchange(now.regions, {});
    }
    for (const std::shared_ptr<const Region>& region : now.regions) {
        const std::uint64_t file = region->origin >> fileShift;
        shares.at(file).regions.push_back(
            file == 0 ? region : withOrigin(*region, region->origin & ownOriginBits));
    }
    const std::size_t home = homeOfLines();
    const std::size_t forDrawn = home < sets_.size() || leavesLinesLoose() ? home : 0;
    for (const Mark& mark : now.marks) {
        shares.at(isDrawn(mark) ? forDrawn : mark.origin >> fileShift)
            .marks.emplace_back(mark)
            .origin &= ownOriginBits;
    }
    loose_ = std::move(shares.back().marks);
    const io::LabelSet* unread = nullptr;
    for (std::size_t file = 0; file < sets_.size(); ++file) {
        io::Edition& share = shares[file];
        if (file < frame.read.size() && frame.read[file]) {
            sets_[file]->edit(frame.read[file], std::move(share.regions), std::move(share.marks));
        } else if (!share.regions.empty() || !share.marks.empty()) {
            unread = sets_[file].get();
        }
    }
    if (unread != nullptr) {
        throw FileError(unread->path(), "this image's regions could not be read from it, so this "
                                        "edit cannot be saved there");
    }
}

bool LabelFiles::isUnsaved(const std::string& imagePath) const {
    return std::ranges::any_of(sets_, [&](const auto& set) { return set->isUnsaved(imagePath); });
}

std::vector<io::RegionTarget> LabelFiles::unsavedImages() const {
    std::vector<io::RegionTarget> all;
    std::set<std::string> seen;
    for (const auto& set : sets_) {
        for (io::RegionTarget& target : set->unsavedImages()) {
            if (sets_.size() == 1 || seen.insert(keyOf(target)).second) {
                all.push_back(std::move(target));
            }
        }
    }
    return all;
}

std::shared_ptr<io::RegionSource> LabelFiles::snapshot() const {
    std::vector<std::shared_ptr<io::RegionSource>> sources;
    for (const auto& set : sets_) {
        sources.push_back(set->snapshot());
    }
    return std::make_shared<JoinedLabels>(std::move(sources));
}

std::size_t LabelFiles::homeOfLines() const {
    const auto home = std::ranges::find_if(sets_, [&](const auto& set) {
        return set->holdsLines() && set->isPerImage() == isPerImage() && !isPerFrame();
    });
    return static_cast<std::size_t>(home - sets_.begin());
}

bool LabelFiles::leavesLinesLoose() const {
    return homeOfLines() == sets_.size() && (isPerFrame() || !isPerImage());
}

bool LabelFiles::hasWaitingLines() const {
    io::LabelSet& set = *first();
    return !set.holdsLines() && std::ranges::any_of(set.unsavedImages(), [&](const auto& target) {
        return std::ranges::any_of(set.marksOf(*set.read(target)), isDrawn);
    });
}

void LabelFiles::takeWaitingLines(const TakeLines& take) {
    io::LabelSet& set = *first();
    for (const io::RegionTarget& target : set.unsavedImages()) {
        const std::shared_ptr<const io::ImageLabels> image = set.read(target);
        std::vector<Mark> own;
        std::vector<Mark> drawn;
        std::ranges::partition_copy(set.marksOf(*image), std::back_inserter(drawn),
                                    std::back_inserter(own), isDrawn);
        if (!drawn.empty()) {
            take(target, drawn);
            set.edit(image, set.regionsOf(*image), std::move(own));
        }
    }
}

void LabelFiles::dropWaitingLines() {
    takeWaitingLines([](auto&, auto&) {});
}

std::string LabelFiles::linesFolder() const {
    const std::string& path = first()->path();
    return joinPath(folderOf(path), (isFolder(path) ? fileName(path) : fileStem(path)) + "-lines");
}

void LabelFiles::openLines(const io::RegionOptions& options) {
    if (homeOfLines() == sets_.size() && !leavesLinesLoose() && isFolder(linesFolder())) {
        // The options that say how to read the set's own numbers are not for LabelMe.
        sets_.push_back(std::make_shared<io::LabelSet>(linesFolder(),
                                                       io::RegionOptions{.rescale = options.rescale,
                                                                         .notice = options.notice,
                                                                         .usesMarks = true},
                                                       io::parseRegionFormat("labelme")));
    }
}

void LabelFiles::houseWaitingLines(const io::RegionOptions& options) {
    makeFolders(linesFolder());
    openLines(options);
    if (homeOfLines() == sets_.size()) {
        throw FileError(linesFolder(), "its files hold no lines; move that folder away");
    }
    io::LabelSet& home = *sets_[homeOfLines()];
    takeWaitingLines([&](const io::RegionTarget& target, const std::vector<Mark>& drawn) {
        const std::shared_ptr<const io::ImageLabels> image = home.read(target);
        std::vector<Mark> marks = home.marksOf(*image);
        appendFromFile(marks, drawn, 0);
        home.edit(image, home.regionsOf(*image), std::move(marks));
    });
}

} // namespace txs::document
