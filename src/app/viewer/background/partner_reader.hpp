#pragma once

#include <map>

#include "viewer/background/comparison.hpp"

namespace txs::viewer {

/// Finds and reads the frames of a file, a stack or a folder that go with those of side A.
class PartnerReader {
public:
    explicit PartnerReader(Rival rival) : rival_(std::move(rival)) {}

    [[nodiscard]] bool serves(const Rival& rival) const {
        return rival.side.path == rival_.side.path && rival.inputs == rival_.inputs;
    }
    /// As it is on disk now. If that cannot be read, the last version that could stays.
    Partner read(const Frame& a);

private:
    void list(const io::ReadOptions& options);
    /// Sets `source` before anything is read, so that no later change is missed.
    std::size_t entryFor(const Frame& a, document::FileVersion& source);
    /// With A's projection, unless the file has no such axis, as one that was saved from it has
    /// not.
    std::shared_ptr<const Frame> readLike(const Frame& a, engine::Position position);
    std::shared_ptr<const Frame> frameFor(const Frame& a, std::size_t entry);

    Rival rival_;
    std::shared_ptr<const engine::InputList> list_;
    std::vector<std::optional<std::size_t>> partners_;
    std::optional<FrameReader> reader_;
    /// Of B's projections, where A shows its own.
    std::optional<FrameReader> projector_;
    /// The stamp that each folder had when a partner was last missed in it.
    std::map<std::string, std::uint64_t> searched_;
    std::shared_ptr<const Frame> last_;
    engine::Position lastOfA_;
};

} // namespace txs::viewer
