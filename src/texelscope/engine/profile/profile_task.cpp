#include "engine/profile/profile_task.hpp"

#include <algorithm>
#include <iterator>

#include "engine/batch/task.hpp"
#include "engine/picture/frame_regions.hpp"
#include "engine/profile/profile_table.hpp"
#include "engine/projection/projection_task.hpp"
#include "engine/tiles/windows.hpp"

namespace txs::engine {
namespace {

class ProfileTask final : public BatchTask {
public:
    ProfileTask(const Job& job, const ProfileSpec& spec, device::Device& device,
                const BatchObserver& observer)
        : BatchTask(job, device, observer, {}), spec_(spec) {
        read_.inWindows = true;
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
            addRows(piece, picture);
        }

        std::size_t workInBulk(Piece& piece, Source& source, std::size_t first,
                               std::size_t /*most*/) override {
            const std::uint64_t mostPixels = task_.read_.maxPixels;
            if (!suitsWindows(*source.file, mostPixels)) {
                return 0;
            }
            addRows(piece, windowedPicture(
                               *source.file, first, source.input.path, mostPixels,
                               [this] { return task_.stopped(); }, task_.timeline_));
            return 1;
        }

    private:
        void addRows(Piece& piece, const Picture& picture) {
            piece.addRows(table_.rows(picture, task_.linesFor(picture), task_.spec_.byPosition));
        }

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
