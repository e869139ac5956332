#include "engine/tables/table_outlet.hpp"

#include <utility>

namespace txs::engine {

TableOutlet::TableOutlet(const Job& job, const BatchObserver& observer)
    : job_(job), observer_(observer) {
    if (!job.table || !observer.table) {
        return;
    }
    if (job.table->ordered()) {
        const auto failed = [this](const std::string& message) {
            ++inputsFailed_;
            if (observer_.failed) {
                observer_.failed(message);
            }
        };
        const bool regionsVary =
            job.regions && (job.regions->isPerImage() || job.regions->isPerFrame());
        ordered_.emplace(*job.table, regionsVary, failed, job.read.warn);
    } else if (job.table->plain() && job.start == Position{}) {
        observer.table(ResultTable(*job.table).header());
    }
}

void TableOutlet::give(std::string_view rows) const {
    if (observer_.table && !rows.empty()) {
        observer_.table(rows);
    }
}

void TableOutlet::giveOrdered() {
    if (TableWriter* writer = ordered_->writer()) {
        if (!std::exchange(headed_, true)) {
            observer_.table(writer->header());
        }
        give(writer->take());
    }
}

void TableOutlet::add(Measured& piece) {
    for (FrameResult& result : piece.results) {
        if (observer_.frame) {
            observer_.frame(result);
        }
        if (ordered_) {
            ordered_->add(std::move(result));
        }
    }
    if (ordered_) {
        giveOrdered();
    }
    summary_ += piece.summary;
    if (!piece.marks.empty()) {
        observer_.marks(piece.marks);
    }
}

void TableOutlet::finish() {
    if (ordered_) {
        ordered_->finish();
        giveOrdered();
    }
    if (!job_.table || job_.table->shape != TableShape::Summary) {
        return;
    }
    const bool valuesWanted = job_.table->work().needs(measures::Need::Values);
    for (const std::string& line :
         job_.read.warn ? summary_.notices(valuesWanted) : std::vector<std::string>()) {
        job_.read.warn(line);
    }
    if (observer_.summary) {
        observer_.summary(summary_);
    }
    if (observer_.table) {
        const std::string header = summaryTable({}, *job_.table);
        observer_.table(header);
        give(summaryTable(summary_, *job_.table).substr(header.size()));
    }
}

} // namespace txs::engine
