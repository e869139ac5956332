#pragma once

#include <tuple>

#include "engine/picture/stages.hpp"
#include "gl/device.hpp"
#include "viewer/background/cached.hpp"
#include "viewer/background/partner_reader.hpp"
#include "viewer/background/results.hpp"

namespace txs::viewer {

/// The pipeline's stages for a comparison, in the order in which they run. Each brings the
/// Comparison up to date. Those that use a device empty its timeline, since B's times are not A's.
class Comparer {
public:
    /// The processed frame.
    struct SideA {
        device::Device& device;
        const engine::Processed& picture;
        std::uint64_t revision;
        /// No filter or fill has changed it.
        bool asStored;
    };

    explicit Comparer(gl::Device& screen) : screen_(screen) {}

    void clear();
    /// Where side B is a file. It is ready before A is published, so that a wipe never shows
    /// frames that do not go together.
    void readFile(const Request& request);
    void showFile(const Request& request, const ImageFormat& formatOfA, Comparison& comparison);
    /// Where it is a chain, which runs on `rivals`.
    void runChain(const Request& request, const SideA& a, device::Device& rivals,
                  Comparison& comparison);
    /// Throws Cancelled when asked to.
    void measure(const Request& request, const SideA& a, const std::function<bool()>& cancelled,
                 Comparison& comparison);

private:
    using Revision = std::uint64_t;

    struct Pixels {
        /// `view` lies in one of these.
        std::shared_ptr<const Frame> stored{};
        engine::Processed made{};
        Image copy{};
        engine::ComparedSide side{};
    };
    struct Pair {
        std::shared_ptr<const Pixels> a{};
        std::shared_ptr<const Pixels> b{};
        std::shared_ptr<const engine::FramePair> frames{};
    };
    struct ChainResult {
        Comparison comparison{};
        std::shared_ptr<const Pixels> pixels{};
    };

    static std::shared_ptr<const Pixels> pixelsOf(std::shared_ptr<const Frame> frame);
    static std::shared_ptr<const Pixels> pixelsOf(device::Device& device,
                                                  engine::Processed picture);
    std::shared_ptr<const gl::GpuImage> upload(ImageView pixels);

    gl::Device& screen_;
    std::optional<PartnerReader> reader_;
    Cached<std::tuple<std::shared_ptr<const Frame>, std::uint64_t>, Partner> partner_;
    Cached<std::shared_ptr<const Frame>, std::shared_ptr<const gl::GpuImage>> picture_;
    Cached<std::tuple<Revision, SideB>, ChainResult> chain_;
    /// Of side A, and of B's picture and chain.
    Cached<std::tuple<Revision, Revision, Revision>, Pair> pair_;
    Cached<Revision, std::shared_ptr<const ErrorTable>> whole_;
    Cached<std::tuple<Revision, document::Item>, std::shared_ptr<const ErrorTable>> region_;
    Cached<std::tuple<Revision, int>, ErrorPicture> map_;
};

} // namespace txs::viewer
