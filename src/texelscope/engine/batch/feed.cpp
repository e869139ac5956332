#include "engine/batch/feed.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/batch/outputs.hpp"

namespace txs::engine {
namespace {

constexpr std::uint64_t bytesInOneTake = std::uint64_t{256} << 10;
constexpr std::size_t manyInputs = std::size_t{1} << 20;

} // namespace

Feed::Feed(const Job& job)
    : job_(job), inputs_(*job.inputs), checksOutputs_(job.images && inputs_.hasArchives()),
      at_(checksOutputs_ ? Position{}
                         : Position{.input = job.start.input, .surplus = job.start.surplus}),
      readAhead_(inputs_),
      left_(inputs_.hasArchives() ? manyInputs
                                  : inputs_.size() - std::min(at_.input, inputs_.size())) {}

std::vector<Input> Feed::take(std::size_t most) {
    std::vector<Input> taken;
    taken.reserve(std::min<std::size_t>(most, left_));
    std::uint64_t bytes = 0;
    while (taken.size() < most && bytes < bytesInOneTake && at_.input < inputs_.size() &&
           !stopped_) {
        const std::size_t before = taken.size();
        inputs_.isArchive(at_.input) ? passMember(taken) : passEntry(taken);
        if (taken.size() > before) {
            const Input& input = taken.back();
            // A refusal does not wait while the bytes of its member are passed over.
            bytes += input.content ? input.content->size() : 0;
            bytes += members_ && !input.problem.empty() ? bytesInOneTake : 0;
        }
    }
    const std::size_t entries = inputs_.size() - std::min(at_.input, inputs_.size());
    left_ = entries > 0 && inputs_.hasArchives() ? manyInputs : entries;
    if (inputs_.shard().count == 1) {
        readAhead_.advanceTo(at_.input + (members_ ? 1 : 0));
    }
    return taken;
}

bool Feed::reachedStart() const {
    return std::pair(at_.input, at_.member) >= std::pair(job_.start.input, job_.start.member);
}

bool Feed::inShard() const {
    return inputs_.shard().takes(at_.input + at_.surplus + at_.member);
}

void Feed::passEntry(std::vector<Input>& taken) {
    const bool wanted = reachedStart() && inShard();
    Input input = wanted ? inputs_.input(at_.input) : inputs_.named(at_.input);
    if (input.problem.empty()) {
        input.problem = claimOutput(input);
    }
    input.place = at_;
    ++at_.input;
    input.after = at_;
    if (wanted) {
        taken.push_back(std::move(input));
    }
}

void Feed::passMember(std::vector<Input>& taken) {
    bool due = reachedStart();
    Input input{.place = at_};
    try {
        if (!members_) {
            members_.emplace(inputs_.path(at_.input), inputs_.selection(), &stopped_);
        }
        if (!members_->next()) {
            leaveArchive();
            return;
        }
        io::ArchiveReader& reader = members_->reader();
        const bool wanted = due && inShard();
        ++at_.member;
        if (!wanted && !checksOutputs_) {
            return;
        }
        input.path = reader.path();
        input.given = reader.file().name().size() + 1;
        input.share = reader.share();
        input.problem = claimOutput(input);
        if (!wanted) {
            return;
        }
        if (input.problem.empty()) {
            input.content.emplace(reader.content());
        }
    } catch (const io::BadMember& bad) {
        input.problem = bad.what();
    } catch (const FileError& error) {
        // Every shard fails, since each may have lost members.
        due = at_.input >= job_.start.input;
        input.path = inputs_.path(at_.input);
        input.problem = error.what();
        input.share = 0;
        leaveArchive();
    }
    input.after = at_;
    if (due) {
        taken.push_back(std::move(input));
    }
}

void Feed::leaveArchive() {
    members_.reset();
    at_ = {.input = at_.input + 1, .surplus = at_.surplus + at_.member - 1};
}

std::string Feed::claimOutput(const Input& input) {
    if (!checksOutputs_) {
        return {};
    }
    try {
        const std::string output = outputPath(job_, input);
        if (!outputHashes_.insert(std::hash<std::string>{}(output)).second) {
            return fmt::format("{}: an earlier input is written to {} too; give each archive an "
                               "output folder of its own, or rename one",
                               input.path, output);
        }
        return {};
    } catch (const FileError& error) {
        return error.what();
    }
}

} // namespace txs::engine
