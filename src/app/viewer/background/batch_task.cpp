#include "viewer/background/batch_task.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

namespace txs::viewer {
namespace {

double shareDone(const engine::Job& job, const engine::BatchProgress& progress) {
    const double ofStack =
        progress.stackFrames == 0
            ? progress.writtenShare
            : static_cast<double>(progress.next.frame) / static_cast<double>(progress.stackFrames);
    return (static_cast<double>(progress.next.input) + ofStack) /
           static_cast<double>(job.inputs->size());
}

} // namespace

std::string
runAsTask(const engine::Job& job, Task& task, engine::BatchObserver observer,
          const std::function<engine::BatchProgress(const engine::BatchObserver&)>& run) {
    // With a progress it can be cancelled, even inside its first input.
    task.progress = 0;
    std::string first;
    observer.failed = [&](const std::string& why) { first = first.empty() ? why : first; };
    observer.progress = [&, also = observer.progress](const engine::BatchProgress& progress) {
        task.progress = shareDone(job, progress);
        if (also) {
            also(progress);
        }
    };
    observer.cancelled = [&] { return task.cancelled.load(); };
    const std::size_t failed = run(observer).inputsFailed;
    return failed <= 1 ? first : fmt::format("{} inputs failed. The first was {}", failed, first);
}

measures::Columns withDefaultColumns(const std::vector<std::string>& names) {
    const measures::Columns& usual = measures::Columns::defaults(Detail::Full);
    std::vector<std::string> all;
    for (const measures::Column& column : usual.each()) {
        all.push_back(column.name);
    }
    std::copy_if(names.begin(), names.end(), std::back_inserter(all),
                 [&](const std::string& name) { return usual.find(name) == nullptr; });
    return measures::Columns(all);
}

} // namespace txs::viewer
