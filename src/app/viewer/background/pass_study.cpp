#include "viewer/background/pass_study.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "viewer/background/cached.hpp"
#include "viewer/background/mistake.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {
namespace {

constexpr engine::Budget warmingBudget{.seconds = 0.5, .longest = 10};
constexpr engine::Budget racingBudget{};

/// Makes a finding unless it is there. True if it did.
template <typename Value, typename Make>
bool supply(std::shared_ptr<const Value>& finding, const Make& make) {
    if (finding) {
        return false;
    }
    finding = share(make());
    return true;
}

std::shared_ptr<const gl::RegionMask> marksOf(gl::Device& screen, const std::string& pass,
                                              std::span<const engine::Fault> faults) {
    Region marked;
    Size frame;
    for (const engine::Fault& fault : faults) {
        if (fault.pass == pass && fault.kind != engine::Fault::Kind::NotANumber) {
            marked.parts.push_back({.bitmap = share(fault.onFrame())});
            frame = fault.frame;
        }
    }
    return marked.parts.empty()
               ? nullptr
               : gl::Device::texturesOf(screen.rasterize({&marked, 1}, frame).each().front());
}

} // namespace

double PassFindings::seconds() const {
    double total = 0;
    for (const engine::PassRow& row : rows) {
        total += row.times.seconds();
    }
    return total;
}

std::optional<double> PassFindings::secondsOf(std::size_t step) const {
    std::optional<double> total;
    bool joined = false;
    for (const engine::PassRow& row : rows) {
        if (!cold() && std::ranges::count(row.steps, step) > 0) {
            total = total.value_or(0) + row.times.seconds();
            joined = joined || row.joined();
        }
    }
    if (joined && alone) {
        const auto own =
            std::ranges::find(alone->rows, std::optional(step), &engine::StepTable::Row::step);
        if (own != alone->rows.end() && own->runs.front()) {
            return own->runs.front()->seconds();
        }
    }
    return joined ? std::nullopt : total;
}

engine::Specimen PassStudy::Version::on(const Subject& subject) const {
    RecipePlan limited = plan;
    limited.limitToRegions = subject.limitToRegions;
    return {subject.device, subject.picture,    subject.imported,
            chain,          std::move(limited), subject.regions};
}

void PassStudy::clear() {
    shown_ = {};
    settled_ = before_ = std::nullopt;
    chain_ = {};
    dropSequel();
    findings_ = {};
}

void PassStudy::listRows() {
    findings_.rows = engine::passRows(chain_, shown_.plan.steps);
    for (engine::PassRow& row : engine::passRows(sequel_, {})) {
        findings_.rows.push_back(std::move(row));
    }
}

void PassStudy::noteRun(const FilterChain& chain, const RecipePlan& plan,
                        std::span<const StageEvent> stages) {
    const Version last = std::exchange(shown_, {chain, plan});
    const bool edited = !last.sameAs(shown_);
    if (edited) {
        chain_ = {};
    }
    // The frames of a video are warm runs of one chain, unless that is timed within regions.
    if (edited || regions_ == 0) {
        chain_.add(stages, warmingBudget.most);
    }
    repeated_ = judged_ = false;
    findings_ = {.timer = findings_.timer,
                 .copyBandwidth = findings_.copyBandwidth,
                 .canSweep = engine::hasComputeShader(plan.steps, plan.stage),
                 .checkable = engine::mayHaveFaults(shown_.plan.steps)};
    listRows();
}

void PassStudy::dropSequel() {
    if (std::exchange(sequelOf_, std::nullopt)) {
        sequel_ = {};
        listRows();
    }
}

void PassStudy::showPicture(const std::string& name, device::Device& device,
                            const device::Frame& imported) {
    const std::optional<engine::PassPlace> place = engine::findPass(name, shown_.plan.steps);
    if (!place) {
        findings_.picture.reset();
    } else if (!findings_.picture || findings_.picture->name != name) {
        const Image pixels = engine::pictureOfPass(
            {&device, imported, shown_.plan.steps, shown_.plan.stage}, *place);
        findings_.picture = share(
            PassPicture{name, gl::Device::texturesOf(screen_.import(pixels.view())),
                        findings_.faults ? marksOf(screen_, name, *findings_.faults) : nullptr});
    }
}

bool PassStudy::timeChain(const Subject& subject, const std::function<void()>& publish) {
    // Drawing disturbs the times of a software driver, so only a slow chain shows its progress.
    constexpr double secondsBetweenNews = 1;
    if (std::exchange(regions_, subject.regionsRevision) != subject.regionsRevision) {
        chain_ = {};
        repeated_ = false;
    }
    if (repeated_ || shown_.plan.steps.empty()) {
        return false;
    }
    double shownAt = nowSeconds();
    const engine::Specimen specimen = shown_.on(subject);
    engine::repeat(specimen.contender(), warmingBudget,
                   [&](std::span<const StageEvent> stages, double /*used*/) {
                       chain_.add(stages, warmingBudget.most);
                       if (nowSeconds() > shownAt + secondsBetweenNews) {
                           listRows();
                           publish();
                           shownAt = nowSeconds();
                       }
                   });
    repeated_ = true;
    listRows();
    return true;
}

bool PassStudy::timeSequel(const Sequel& sequel) {
    const std::pair key(sequel.revisions, sequel.columns);
    if (!sequel.work.run || sequelOf_ == key) {
        return false;
    }
    sequel_ = engine::repeat(sequel.work, warmingBudget);
    sequelOf_ = key;
    listRows();
    return true;
}

bool PassStudy::judgeEdit(const Subject& subject) {
    if (judged_ || !before_ || before_->plan.steps.empty() || shown_.plan.steps.empty()) {
        return false;
    }
    // The earlier chain may not suit the present regions, and then there is nothing to say.
    mistakeIn([&] {
        findings_.edit =
            share(engine::compareVersions(before_->on(subject), shown_.on(subject), racingBudget));
    });
    judged_ = true;
    return true;
}

bool PassStudy::findBandwidth(device::Device& device) {
    if (findings_.copyBandwidth > 0 || findings_.rows.empty()) {
        return false;
    }
    double& known = bandwidths_[&device];
    findings_.copyBandwidth = known = known > 0 ? known : device.copyBandwidth();
    return true;
}

void PassStudy::study(const PassQuestions& asked, const Subject& subject,
                      const std::function<void()>& publish) {
    const engine::Specimen specimen = shown_.on(subject);
    device::Device& device = subject.device;
    if (settled_ && !settled_->sameAs(shown_)) {
        before_ = settled_;
    }
    settled_ = shown_;
    const auto attempt = [&](bool wanted, const std::function<bool()>& work) {
        bool news = false;
        try {
            engine::giveWay(device);
            news = wanted && work();
        } catch (const Cancelled&) {
            throw;
        } catch (const std::exception& error) {
            news = std::exchange(findings_.problem, messageOf(error)) != messageOf(error);
        }
        if (news) {
            publish();
        }
    };
    attempt(findings_.checkable, [&] {
        const bool found =
            supply(findings_.faults, [&] { return engine::findFaults(specimen.chain()); });
        if (const auto picture = findings_.picture; found && picture) {
            findings_.picture = share(PassPicture{
                picture->name, picture->image, marksOf(screen_, picture->name, *findings_.faults)});
        }
        return found;
    });
    // What has been asked for by name comes first.
    attempt(asked.sideBySide && !shown_.plan.steps.empty(), [&] {
        std::vector<engine::Route> routes;
        for (device::Device* other : subject.devices) {
            std::ranges::copy(engine::routesOf(*other), std::back_inserter(routes));
        }
        return supply(findings_.sideBySide,
                      [&] { return engine::timeSteps(specimen, routes, warmingBudget); });
    });
    attempt(asked.sweep && findings_.canSweep, [&] {
        return supply(findings_.sweeps,
                      [&] { return engine::sweepWorkGroups(specimen.chain(), racingBudget); });
    });
    attempt(asked.timed, [&] { return timeChain(subject, publish); });
    attempt(asked.timed, [&] { return timeSequel(subject.sequel); });
    attempt(asked.timed, [&] { return judgeEdit(subject); });
    attempt(asked.detailed, [&] { return findBandwidth(device); });
    attempt(asked.timed && std::ranges::any_of(findings_.rows, &engine::PassRow::joined), [&] {
        return supply(findings_.alone, [&] {
            return engine::timeSteps(
                specimen, std::array{engine::Route{&device, shown_.plan.stage}}, warmingBudget);
        });
    });
}

} // namespace txs::viewer
