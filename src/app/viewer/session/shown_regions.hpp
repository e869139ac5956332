#pragma once

#include "viewer/background/object_stages.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {

struct Session;

/// The regions that the frame on screen has rows for, as copies that another thread can work on.
/// Conditions test what the table shows, which is after the filters.
class ShownRegions {
public:
    enum class Choice : std::uint8_t { Rows, ObjectsAlone };

    explicit ShownRegions(const Session& session, Choice choice = Choice::Rows);

    /// Throws Error if the objects cannot be found, and Cancelled if the task is.
    [[nodiscard]] io::RegionSet get(Task& task) const;

private:
    std::shared_ptr<const Frame> frame_;
    document::Setup setup_;
    FilterChain chain_;
    io::RegionSet drawn_;
    /// Those of a large frame would take long to find again.
    std::shared_ptr<const FoundObjects> found_;
    DeviceOpener openDevice_;
};

} // namespace txs::viewer
