#include "engine/profile/profile_task.hpp"

#include <algorithm>
#include <iterator>

#include "engine/batch/task.hpp"
#include "engine/picture/frame_regions.hpp"
#include "engine/profile/profile_table.hpp"
#include "engine/projection/projection_task.hpp"

namespace txs::engine {
namespace {

class ProfileTask final : public BatchTask {
public:
    ProfileTask(const Job& job, const ProfileSpec& spec, device::Device& device,
                const BatchObserver& observer)
        : BatchTask(job, device, observer, {}), spec_(spec) {
        giveHeader(ProfileTable(job.table->format, notices_).header());
    }

private:
    class LineHand final : public Hand {
    public:
        explicit LineHand(ProfileTask& task)
            : task_(task), table_(task.job_.table->format, task.notices_) {}

        void work(Piece& piece, Source& source, std::size_t frame, bool /*alone*/) override {
            const Picture picture =
                readPicture(*source.file, frame, source.input.path, frame_, task_.timeline_);
            piece.addRows(table_.rows(picture, task_.linesFor(picture), task_.spec_.byPosition));
        }

    private:
        ProfileTask& task_;
        ProfileTable table_;
        Image frame_;
    };

    std::unique_ptr<Hand> makeHand() override { return std::make_unique<LineHand>(*this); }

    std::vector<Mark> linesFor(const Picture& picture) {
        std::vector<Mark> lines = spec_.lines;
        if (job_.regions) {
            const auto set = regionsAsRead(picture, *job_.regions);
            std::ranges::copy_if(set->marks, std::back_inserter(lines),
                                 [](const Mark& mark) { return mark.kind == Mark::Kind::Line; });
            if (lines.empty() && !job_.regions->followsFrames()) {
                throw FileError(spec_.regionsPath,
                                "it has no line for this image; draw one, or use --line");
            }
            if (!set->regions.empty() || lines.size() < set->marks.size()) {
                notices_.once(spec_.regionsPath,
                              "its areas and points have no profile, and are passed over");
            }
        }
        for (Mark& line : lines) {
            line.width = spec_.width > 0 ? spec_.width : line.width;
        }
        return lines;
    }

    const ProfileSpec& spec_;
    Notices notices_{job_.read.warn};
};

} // namespace

BatchProgress profileInputs(const ProfileSpec& spec, const Job& job, device::Device& device,
                            const BatchObserver& observer) {
    return afterProjecting(job, device, observer,
                           [&](const Job& own, device::Device& on, const BatchObserver& told) {
                               return ProfileTask(own, spec, on, told).run();
                           });
}

} // namespace txs::engine
