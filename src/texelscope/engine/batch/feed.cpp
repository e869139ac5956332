#include "engine/batch/feed.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engine/batch/outputs.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

constexpr std::uint64_t bytesInOneTake = std::uint64_t{256} << 10;
constexpr std::size_t manyInputs = std::size_t{1} << 20;

} // namespace

Feed::Feed(const Job& job)
    : job_(job), inputs_(*job.inputs), looksBack_(job.read.difference || readsPreviousFrame(job)),
      checksOutputs_(job.images && inputs_.hasArchives()),
      // These two need what came before the start.
      at_(checksOutputs_ || (looksBack_ && inputs_.hasArchives())
              ? Position{}
              : Position{.input = job.start.input, .surplus = job.start.surplus}),
      readAhead_(inputs_),
      left_(inputs_.hasArchives() ? manyInputs
                                  : inputs_.size() - std::min(at_.input, inputs_.size())) {
    for (std::size_t entry = at_.input; looksBack_ && entry < inputs_.size(); ++entry) {
        if (inputs_.shard().takes(entry) && entry > 0) {
            inputs_.expect(entry - 1);
        }
        if (inputs_.shard().takes(entry)) {
            inputs_.expect(entry);
        }
    }
    // ImageJ's regions come in zips, which often lie beside their images.
    const auto missed = std::ranges::find_if(inputs_.passedOver(), [&](const std::string& path) {
        return !job.regions || !io::sameWord(io::extensionOf(path), ".zip");
    });
    if (missed != inputs_.passedOver().end()) {
        noticePassedOver(*missed);
    }
}

void Feed::noticePassedOver(const std::string& path) {
    if (job_.read.warn && !path.empty() && !std::exchange(noticed_, true)) {
        job_.read.warn(fmt::format("{}: it is passed over, with any other video or archive in a "
                                   "folder; to take such files, give --include '*{}'",
                                   path, io::extensionOf(path)));
    }
}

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
    Input input = wanted ? inputs_.input(at_.input, looksBack_) : inputs_.named(at_.input);
    if (last_) {
        input.before = std::move(last_);
    }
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
            if (looksBack_ && !last_) {
                last_ = inputs_.before(at_.input);
            }
            members_.emplace(inputs_.path(at_.input), inputs_.selection(), &stopped_);
        }
        if (!members_->next()) {
            noticePassedOver(members_->passedOver());
            leaveArchive();
            return;
        }
        io::ArchiveReader& reader = members_->reader();
        due = due && inShard();
        ++at_.member;
        if (!due && !checksOutputs_ && !looksBack_) {
            return;
        }
        input.path = reader.path();
        input.given = reader.file().name().size() + 1;
        input.share = reader.share();
        input.problem = claimOutput(input);
        if ((due && input.problem.empty()) || looksBack_) {
            input.content.emplace(reader.content());
        }
        chain(input);
    } catch (const io::BadMember& bad) {
        input.problem = bad.what();
        chain(input);
    } catch (const FileError& error) {
        // Every shard fails, since each may have lost members.
        due = at_.input >= job_.start.input;
        input.path = inputs_.path(at_.input);
        input.problem = error.what();
        input.share = 0;
        last_.reset();
        leaveArchive();
    }
    input.after = at_;
    if (due) {
        taken.push_back(std::move(input));
    }
}

void Feed::chain(Input& member) {
    if (!looksBack_) {
        return;
    }
    auto copy = std::make_unique<Input>(Input{.path = member.path});
    if (member.content) {
        copy->content.emplace(member.content->part(member.path, 0, member.content->size()));
    } else {
        copy->problem = member.problem;
    }
    member.before = std::exchange(last_, std::move(copy));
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
