#include "viewer/background/partner_reader.hpp"

#include <fmt/core.h>

#include "document/paths.hpp"
#include "engine/comparison/partners.hpp"
#include "io/strings.hpp"
#include "viewer/background/mistake.hpp"

namespace txs::viewer {

void PartnerReader::list(const io::ReadOptions& options) {
    auto inputs = std::make_shared<engine::InputList>(engine::Selection{},
                                                      engine::InputList::Archives::Listed);
    inputs->add(rival_.side.path);
    inputs->keepOneOfEachSet(options.channelFiles);
    partners_ = engine::findPartners(*rival_.inputs, *inputs);
    reader_.emplace(inputs, options);
    reader_->holdWhole();
    projector_.reset();
    list_ = std::move(inputs);
}

std::size_t PartnerReader::entryFor(const Frame& a, document::FileVersion& source) {
    const std::string& given = rival_.side.path;
    const std::string name = rival_.inputs->relativePath(a.position.input);
    std::optional<std::size_t> entry = list_ ? partners_.at(a.position.input) : std::nullopt;
    if (!entry || !list_->problem(*entry).empty()) {
        // The partner may have been written since the folder was listed.
        source = document::FileVersion::of(document::isFolder(given)
                                               ? document::folderOf(document::joinPath(given, name))
                                               : given);
        if (const auto before = searched_.find(source.path);
            before == searched_.end() || before->second != source.stamp) {
            searched_[source.path] = source.stamp;
            list(*a.options);
            entry = partners_.at(a.position.input);
        }
    }
    if (!entry) {
        throw list_->size() == 1 && !list_->problem(0).empty()
            ? Error(std::string(list_->problem(0)))
            : Error(fmt::format("{}: it has no file called {} to compare with", given, name));
    }
    if (list_->problem(*entry).empty()) {
        source = document::FileVersion::of(list_->path(*entry));
    }
    return *entry;
}

std::shared_ptr<const Frame> PartnerReader::readLike(const Frame& a, engine::Position position) {
    std::shared_ptr<const Frame> stored = reader_->read(position);
    if (!a.projection || stored->framesAlong(a.projection->along) <= 1) {
        return stored;
    }
    if (!projector_) {
        projector_.emplace(list_, *a.options, a.projection);
        projector_->holdWhole();
    }
    return projector_->read(position);
}

std::shared_ptr<const Frame> PartnerReader::frameFor(const Frame& a, std::size_t entry) {
    // A folder of frames can be held to one stack.
    const bool byFile = !engine::isSet(*list_) && rival_.inputs->size() > 1 && a.info().frames == 1;
    const std::size_t wanted = byFile ? a.position.input : a.position.frame;
    const bool held = last_ && last_->version == document::FileVersion::of(list_->path(entry)) &&
                      (last_->info().frames == 1 || last_->position.frame == wanted);
    std::shared_ptr<const Frame> frame = held ? last_ : readLike(a, {entry, wanted});
    if (frame->windows) {
        throw Error(frame->whyNot("comparing"));
    }
    const std::size_t frames = frame->info().frames;
    if (frames > 1 && !a.derived.empty()) {
        throw FileError(frame->path, fmt::format("it is a stack, and side A is a {}; move to a "
                                                 "frame, or choose one image as side B",
                                                 a.derived));
    }
    if (frames > 1 && wanted >= frames) {
        throw FileError(frame->path,
                        fmt::format("it has {}, so there is no frame {} to compare with",
                                    io::counted(frames, "frame"), wanted));
    }
    return frame;
}

Partner PartnerReader::read(const Frame& a) {
    Partner partner;
    partner.error = mistakeIn([&] { partner.frame = frameFor(a, entryFor(a, partner.source)); });
    if (partner.frame) {
        last_ = partner.frame;
        lastOfA_ = a.position;
    } else if (last_ && lastOfA_ == a.position && a.derived.empty() &&
               last_->path == partner.source.path) {
        partner.frame = last_;
    }
    if (partner.frame) {
        partner.source = partner.frame->version;
    }
    return partner;
}

} // namespace txs::viewer
