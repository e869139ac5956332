#include "viewer/session/recovery.hpp"

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "document/paths.hpp"

namespace txs::viewer {
namespace {

constexpr double autosaveSeconds = 1;

std::string autosaveRoot() {
    return document::stateFolder() + "/autosave";
}

} // namespace

double Recovery::nextWrite() const {
    const bool due =
        writing_.expired() && !work_.tools.dragging() && written_ != version() && work_.unsaved();
    return due ? earliestWrite_ : INFINITY;
}

void Recovery::keep() {
    if (own_ && writing_.expired() && !work_.unsaved()) {
        drop();
    }
    if (nowSeconds() < nextWrite()) {
        return;
    }
    written_ = version();
    earliestWrite_ = nowSeconds() + autosaveSeconds;
    try {
        if (!own_) {
            own_ = document::Autosave::create(autosaveRoot());
        }
    } catch (const Error& error) {
        notices_.post(Severity::Warning, std::string("Autosave is off. ") + error.what());
        earliestWrite_ += 600;
        return;
    }
    document::UnsavedWork work{work_.toProject(true), work_.project.path, work_.project.stamp};
    document::LabelFiles::Sets labels;
    if (work_.writesBack()) {
        labels = work_.labels->files.sets();
        work.project.labels.clear();
        work.changedImages = work_.labels->files.unsavedImages().size();
    }
    writing_ = tasks_.start(
        {},
        [autosave = own_, labels, work = std::move(work)](Task&) mutable {
            for (const auto& set : labels) {
                work.labels.push_back(set->unsavedText());
            }
            autosave->write(work);
            return nullptr;
        },
        true);
}

void Recovery::drop() {
    if (const auto own = std::exchange(own_, nullptr)) {
        own->discard();
    }
    written_ = {};
}

void Recovery::findOffer() {
    // While one that cannot be read is held, the search goes on to those before it.
    std::vector<std::shared_ptr<document::Autosave>> unreadable;
    for (std::shared_ptr<document::Autosave> orphan;; unreadable.push_back(std::move(orphan))) {
        try {
            orphan = document::Autosave::adoptOrphan(autosaveRoot());
            offered_ = orphan ? orphan->read() : document::UnsavedWork{};
            orphan_ = std::move(orphan);
            return;
        } catch (const Error& error) {
            notices_.post(Severity::Warning, error.what());
            if (!orphan) {
                return;
            }
        }
    }
}

void Recovery::adoptOffer() {
    drop();
    own_ = std::move(orphan_);
}

void Recovery::declineOffer() {
    std::exchange(orphan_, nullptr)->discard();
    findOffer();
}

} // namespace txs::viewer
