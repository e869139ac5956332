#include "io/labels/edited_source.hpp"

#include "io/paths.hpp"

namespace txs::io::region_io {
namespace {

class EditedSource final : public RegionSource {
public:
    EditedSource(std::shared_ptr<CurrentSource> disk, EditedImages edits, Owner owner)
        : disk_(std::move(disk)), edits_(std::move(edits)), owner_(owner) {}

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        const auto found = edits_.find(editKey(owner_, target));
        if (found == edits_.end()) {
            return disk_->get()->regionsFor(target);
        }
        const std::lock_guard lock(mutex_);
        std::shared_ptr<RegionSet>& set = given_[found->first];
        if (!set) {
            // It is still that file's, and the same image of it.
            const Provenance& from = found->second.labels->set->from;
            set = std::make_shared<RegionSet>(found->second.setNow());
            set->from = {.file = from.file, .format = from.format, .entry = from.entry};
        }
        return set;
    }
    [[nodiscard]] std::vector<RegionTarget> images() const override {
        return disk_->get()->images();
    }
    [[nodiscard]] std::vector<std::string> classes() const override {
        return disk_->get()->classes();
    }
    [[nodiscard]] std::vector<std::string> classIds() const override {
        return disk_->get()->classIds();
    }
    [[nodiscard]] bool isPerImage() const override {
        return owner_ == Owner::EachImage || owner_ == Owner::EachFrameOfEachImage;
    }
    [[nodiscard]] bool isPerFrame() const override { return owner_ >= Owner::EachFrame; }

private:
    std::shared_ptr<CurrentSource> disk_;
    EditedImages edits_;
    Owner owner_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<RegionSet>> given_;
};

} // namespace

CurrentSource::CurrentSource(std::string path, RegionOptions options)
    : path_(std::move(path)), options_(std::move(options)) {
    options_.forWriting = true;
}

std::shared_ptr<RegionSource> CurrentSource::get() {
    const std::lock_guard lock(mutex_);
    if (const std::uint64_t now = fileStamp(path_); !source_ || now != stamp_) {
        source_.reset();
        source_ = openRegions(path_, options_);
        stamp_ = now;
    }
    return source_;
}

void CurrentSource::close() {
    const std::lock_guard lock(mutex_);
    source_.reset();
}

std::string editKey(Owner owner, const RegionTarget& target) {
    if (owner == Owner::EachFrame) {
        return std::to_string(target.frame);
    }
    const std::string image =
        owner != Owner::Nothing && !target.imagePath.empty() ? absolutePath(target.imagePath) : "";
    return owner == Owner::EachFrameOfEachImage ? std::to_string(target.frame) + image : image;
}

std::shared_ptr<RegionSource> editedSource(std::shared_ptr<CurrentSource> disk, EditedImages edits,
                                           Owner owner) {
    return std::make_shared<EditedSource>(std::move(disk), std::move(edits), owner);
}

} // namespace txs::io::region_io
