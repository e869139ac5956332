#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <unordered_set>
#include <vector>

#include "engine/inputs/members.hpp"
#include "engine/inputs/read_ahead.hpp"
#include "engine/job/job.hpp"

namespace txs::engine {

/// A job's inputs in order, from its start and for its shard. An archive's members turn up as it
/// is read, so it is read once, and nothing is kept of those that have been handed out.
class Feed {
public:
    explicit Feed(const Job& job);

    /// The next inputs: no more than `most`, and a few megabytes of members. Empty after the last.
    /// One thread at a time calls it.
    std::vector<Input> take(std::size_t most);

    /// These two are for any thread. An archive is taken to hold many.
    [[nodiscard]] std::size_t left() const { return left_; }
    /// Makes a `take` that is under way return soon.
    void stop() { stopped_ = true; }

private:
    /// Each moves on by one input, and adds it if it is wanted.
    void passEntry(std::vector<Input>& taken);
    void passMember(std::vector<Input>& taken);
    void leaveArchive();
    /// In a job that looks back, a copy of the member is kept for the input after it.
    void chain(Input& member);
    void noticePassedOver(const std::string& path);

    [[nodiscard]] bool reachedStart() const;
    [[nodiscard]] bool inShard() const;
    /// Why the input's image cannot be written, or empty.
    std::string claimOutput(const Input& input);

    const Job& job_;
    const InputList& inputs_;
    /// Each input comes with the one `before` it.
    bool looksBack_;
    /// Names in an archive are not known beforehand, so they are checked as they come.
    bool checksOutputs_;
    std::unordered_set<std::size_t> outputHashes_;
    Position at_;
    std::optional<Members> members_;
    /// The input before the next, where the list cannot give it.
    std::unique_ptr<Input> last_;
    bool noticed_ = false;
    ReadAhead readAhead_;
    std::atomic<std::size_t> left_;
    std::atomic<bool> stopped_{false};
};

} // namespace txs::engine
