// Ranks a kernel's runs in Bourdoncle's weak topological order: each comes after those that lead to
// it, and a loop's runs lie together. The order of the text will not do, as the compiler turns
// loops about.

#include <climits>

#include "program.hpp"

namespace txs::on_host::ptx {
namespace {

class Ranking {
public:
    explicit Ranking(std::vector<Run>& runs) : runs_(runs), depths_(runs.size()) { visit(0); }

private:
    [[nodiscard]] std::vector<std::size_t> successors(std::size_t index) const {
        const Run& run = runs_[index];
        const Role role = run.last.form.role;
        std::vector<std::size_t> next;
        if (role == Role::Branch) {
            next.push_back(run.target);
        }
        if (role == Role::Work || run.last.guard != unguarded) {
            next.push_back(index + 1);
        }
        return next;
    }

    /// Gives the least depth that the run leads back to.
    unsigned visit(std::size_t index) {
        path_.push_back(index);
        unsigned head = depths_[index] = ++visits_;
        bool loops = false;
        for (const std::size_t next : successors(index)) {
            if (const unsigned reached = depths_[next] == 0 ? visit(next) : depths_[next];
                reached <= head) {
                head = reached;
                loops = true;
            }
        }
        if (head != depths_[index]) {
            return head;
        }
        // The rest of its loop is ranked afresh, without it.
        depths_[index] = UINT_MAX;
        for (; path_.back() != index; path_.pop_back()) {
            depths_[path_.back()] = 0;
        }
        path_.pop_back();
        runs_[index].rankAgain = --rank_;
        for (const std::size_t next : successors(index)) {
            if (loops && depths_[next] == 0) {
                visit(next);
            }
        }
        runs_[index].rank = --rank_;
        return head;
    }

    std::vector<Run>& runs_;
    std::vector<unsigned> depths_;
    std::vector<std::size_t> path_;
    unsigned visits_ = 0;
    /// The last runs are ranked first.
    unsigned rank_ = UINT_MAX;
};

} // namespace

void rankRuns(std::vector<Run>& runs) {
    const Ranking ranking(runs);
}

} // namespace txs::on_host::ptx
