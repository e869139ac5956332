#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "gl/device.hpp"
#include "viewer/background/pass_findings.hpp"

namespace txs::viewer {

/// Times and checks the pipeline's chain. An edit only notes its own run; the rest is done while
/// the view is idle, throws Cancelled when it no longer is, and carries on from there the next
/// time.
class PassStudy {
public:
    /// What follows the chain: the fill, and the regions' figures.
    struct Sequel {
        /// Empty if neither was asked for.
        engine::Contender work{};
        /// Another value for other work.
        std::array<std::uint64_t, 2> revisions{};
        measures::Columns columns{};
    };

    struct Subject {
        device::Device& device;
        const engine::Picture& picture;
        device::Frame imported{};
        bool limitToRegions = false;
        /// These two are set only if the chain's work depends on the regions.
        engine::PlacedRegions regions{};
        std::uint64_t regionsRevision = 0;
        Sequel sequel{};
        /// Those to set side by side.
        std::vector<device::Device*> devices{};
    };

    PassStudy(gl::Device& screen, PassFindings& findings) : screen_(screen), findings_(findings) {}

    /// For another device, or another kind of frame, whose times cannot be set beside these.
    void clear();
    /// Another picture, on which no edit has been made.
    void noteFrame() { settled_ = before_ = std::nullopt; }
    /// The pipeline has run a chain on the whole frame, which took these stages.
    void noteRun(const FilterChain& chain, const RecipePlan& plan,
                 std::span<const StageEvent> stages);
    /// Neither a fill nor figures are asked for.
    void dropSequel();

    /// The one question that does not wait.
    void showPicture(const std::string& name, device::Device& device,
                     const device::Frame& imported);
    /// `publish` is called when there is something new.
    void study(const PassQuestions& asked, const Subject& subject,
               const std::function<void()>& publish);

private:
    struct Version {
        FilterChain chain{};
        RecipePlan plan{};

        [[nodiscard]] bool sameAs(const Version& other) const {
            return chain == other.chain && plan.stage == other.plan.stage;
        }
        [[nodiscard]] engine::Specimen on(const Subject& subject) const;
    };

    void listRows();
    bool timeChain(const Subject& subject, const std::function<void()>& publish);
    bool timeSequel(const Sequel& sequel);
    bool judgeEdit(const Subject& subject);
    bool findBandwidth(device::Device& device);

    gl::Device& screen_;
    PassFindings& findings_;
    /// The one on screen, the last that the view was idle on, and the one before that.
    Version shown_;
    std::optional<Version> settled_;
    std::optional<Version> before_;
    engine::Runs chain_;
    /// The `Subject::regionsRevision` that `chain_` is of.
    std::uint64_t regions_ = 0;
    bool repeated_ = false;
    bool judged_ = false;
    engine::Runs sequel_;
    std::optional<std::pair<std::array<std::uint64_t, 2>, measures::Columns>> sequelOf_;
    std::map<const device::Device*, double> bandwidths_;
};

} // namespace txs::viewer
