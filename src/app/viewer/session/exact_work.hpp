#pragma once

#include <array>
#include <functional>
#include <optional>

#include "viewer/background/large/exact_figures.hpp"

namespace txs::viewer {

/// Where some of a large frame's figures stand.
struct Standing {
    enum class Kind : std::uint8_t {
        /// They are known, or not wanted.
        Done,
        Running,
        /// They were cancelled, or take so long that they wait to be asked for.
        Waiting,
        Failed
    };
    Kind kind = Kind::Done;
    double progress = 0;
    std::string error{};

    [[nodiscard]] bool stopped() const { return kind == Kind::Waiting || kind == Kind::Failed; }
};

/// Keeps tasks running for those of a large frame's figures that a request lacks, and for its
/// pyramid. An edit cancels only the work that it outdates.
class ExactWork {
public:
    enum class Part : std::uint8_t { Pyramid, Objects, Regions, Whole };
    struct Means {
        Tasks& tasks;
        int threads;
        /// For a chain with a shader.
        std::function<DeviceOpener(const FilterChain&)> deviceFor;
        std::function<void(const std::string&)> warn;
    };

    /// Sets the request's `exact` and `levels`. True if a task has started or ended.
    bool update(Request& request, const Means& means);
    /// If it is waiting or has failed, it starts at the next update.
    void resume(Part part);
    [[nodiscard]] bool busy() const;
    /// The objects on screen are about to be replaced.
    [[nodiscard]] bool searches() const {
        return search_.standing().kind == Standing::Kind::Running;
    }

    /// For the regions, it tells only of those that have stopped.
    [[nodiscard]] Standing standingOf(Part part) const;
    [[nodiscard]] Standing standingOf(const document::Item& item) const;
    /// Null unless they are those of the last request.
    [[nodiscard]] const std::shared_ptr<const FoundObjects>& objects() const { return found_; }

private:
    /// One task at a time. Its `finish` runs on the window's thread, unless it has been outdated.
    struct Lane {
        std::weak_ptr<Task> task{};
        enum class State : std::uint8_t { Done, Due, Running, Waiting, Failed } state = State::Done;
        std::string error{};

        void outdate(State next);
        /// Notices a task that the user has cancelled. True if one should start now.
        bool isDue();
        [[nodiscard]] Standing standing() const;
    };
    /// Regions that are measured together.
    struct Batch : Lane {
        std::map<document::RegionId, std::shared_ptr<const Region>> regions{};

        [[nodiscard]] bool measures(const document::Item& item) const;
    };
    using Work = std::function<Task::Finish(device::Device&, Task&)>;
    using ObjectsKey = std::tuple<document::Setup, decltype(Request::items), std::uint64_t,
                                  FilterChain, std::string>;

    /// True if the key was another.
    template <typename Key>
    static bool changeKey(std::optional<Key>& kept, std::optional<Key> now) {
        const bool differs = kept != now;
        kept = std::move(now);
        return differs;
    }

    void start(Lane& lane, std::string label, const Request& request, const Means& means,
               Work work);
    void updatePyramid(const Request& request, const Means& means);
    void updateObjects(const Request& request, const Means& means);
    void updateObjectFigures(const Request& request, const ExactSubject& subject,
                             const Means& means);
    void updateRegions(const Request& request, const ExactSubject& subject, const Means& means);
    void startBatch(Batch& batch, const Request& request, const ExactSubject& subject,
                    const Means& means);
    void keep(const ExactRegions& measured);
    void updateWhole(const Request& request, const ExactSubject& subject, const Means& means);
    void updateLine(const Request& request, const ExactSubject& subject, const Means& means);
    void forgetFigures();
    [[nodiscard]] std::vector<const Lane*> lanes() const;

    std::shared_ptr<const Frame> frame_;
    ExactFigures known_;
    std::shared_ptr<const ExactFigures> published_;
    bool changed_ = false;

    Lane pyramid_;
    Lane search_;
    std::shared_ptr<ObjectSearch> searcher_;
    std::optional<ObjectsKey> objectsKey_;
    std::shared_ptr<const FoundObjects> found_;
    bool searchedEverywhere_ = false;
    Lane objectFigures_;
    std::optional<std::tuple<ExactSubject, std::shared_ptr<const FoundObjects>, measures::Columns>>
        objectFiguresKey_;
    /// The first takes a large region, so that no small one waits for it.
    std::array<Batch, 3> batches_;
    std::optional<std::pair<ExactSubject, measures::Columns>> regionsKey_;
    /// What the batches were last dealt out for.
    std::optional<std::pair<decltype(Request::items), bool>> dealt_;
    std::string regionError_;
    bool regionsWait_ = false;
    Lane whole_;
    std::optional<ExactSubject> wholeKey_;
    Lane line_;
    std::optional<std::pair<ExactSubject, Mark>> lineKey_;
};

} // namespace txs::viewer
