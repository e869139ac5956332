#include "viewer/background/comparer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "device/trip.hpp"
#include "document/paths.hpp"
#include "engine/comparison/comparability.hpp"
#include "io/image/format.hpp"
#include "io/strings.hpp"
#include "viewer/background/mistake.hpp"
#include "viewer/background/studies.hpp"

namespace txs::viewer {
namespace {

std::vector<std::string> notesOn(const Frame& a, const ImageFormat& formatOfA, const Frame& b,
                                 std::size_t filesOfA) {
    const ImageFormat& formatOfB = b.format();
    std::vector<std::string> notes;
    if (formatOfA.type != formatOfB.type) {
        notes.push_back(fmt::format("A is {} and B is {}, so errors are shares of full scale.",
                                    toString(formatOfA.type), toString(formatOfB.type)));
    }
    if (formatOfA.channels != formatOfB.channels) {
        notes.emplace_back("Grey stands for each colour, and a side with no alpha is opaque.");
    }
    if (b.info().frames == 1 && a.info().frames > 1 && a.derived.empty()) {
        notes.emplace_back("B is one image, and each frame of A is compared with it.");
    } else if (b.info().frames > 1 && b.info().frames != a.info().frames &&
               (a.info().frames > 1 || b.info().frames != filesOfA)) {
        notes.push_back(fmt::format("A has {}, and B has {}.",
                                    io::counted(a.info().frames, "frame"), b.info().frames));
    }
    for (const std::string& caveat : engine::caveatsOf(a.info(), b.info())) {
        notes.push_back(document::fileName(a.path) + ": " + caveat + ".");
    }
    return notes;
}

} // namespace

void Comparer::clear() {
    reader_.reset();
    std::apply([](auto&... stages) { (stages.clear(), ...); },
               std::tie(partner_, picture_, chain_, pair_, whole_, region_, map_));
}

std::shared_ptr<const Comparer::Pixels> Comparer::pixelsOf(std::shared_ptr<const Frame> frame) {
    const engine::ComparedSide side{frame->image.view(), &frame->missing};
    return std::make_shared<Pixels>(Pixels{.stored = std::move(frame), .side = side});
}

std::shared_ptr<const Comparer::Pixels> Comparer::pixelsOf(device::Device& device,
                                                           engine::Processed picture) {
    auto pixels = std::make_shared<Pixels>(Pixels{.made = std::move(picture)});
    pixels->side = {device.pixels(pixels->made.frame, pixels->copy), &pixels->made.missing};
    device.finish();
    device.options().timeline->takeEvents();
    return pixels;
}

std::shared_ptr<const gl::GpuImage> Comparer::upload(ImageView pixels) {
    std::shared_ptr<const gl::GpuImage> textures = gl::Device::texturesOf(screen_.import(pixels));
    screen_.finish();
    screen_.options().timeline->takeEvents();
    return textures;
}

void Comparer::readFile(const Request& request) {
    const Rival& rival = *request.rival;
    if (!reader_ || !reader_->serves(rival)) {
        clear();
        reader_.emplace(rival);
    }
    partner_.update({request.frame, rival.reloads}, [&] { return reader_->read(*request.frame); });
    const std::shared_ptr<const Frame>& frame = partner_->frame;
    picture_.update(frame, [&] { return frame ? upload(frame->image.view()) : nullptr; });
}

void Comparer::showFile(const Request& request, const ImageFormat& formatOfA,
                        Comparison& comparison) {
    Comparison next{.partner = *partner_};
    if (const Frame* b = partner_->frame.get(); b == nullptr) {
        next.error = partner_->error;
    } else if (const std::string why =
                   engine::whyIncomparable(formatOfA, b->format(), b->path, true);
               !why.empty()) {
        next.error = request.frame->path + ": " + why;
    } else {
        next.rival = *picture_;
        next.notes = notesOn(*request.frame, formatOfA, *b, request.rival->inputs->size());
        if (comparison.rival && comparison.rival->format == next.rival->format) {
            next.errors = comparison.errors;
            next.difference = comparison.difference;
        }
    }
    comparison = std::move(next);
}

void Comparer::runChain(const Request& request, const SideA& a, device::Device& rivals,
                        Comparison& comparison) {
    if (reader_) {
        clear();
    }
    chain_.update({a.revision, request.rival->side}, [&] {
        ChainResult result;
        result.comparison.error = mistakeIn([&] {
            const Race race = raceChains(a.device, rivals, request);
            const std::string why = engine::whyIncomparable(
                a.picture.frame.format(), race.rival.frame.format(), "side B", true);
            if (!why.empty()) {
                throw FileError("side A", why);
            }
            result.comparison = {.rival = gl::Device::texturesOf(
                                     device::transfer(rivals, race.rival.frame, screen_)),
                                 .seconds = race.seconds,
                                 .rivalSeconds = race.rivalSeconds};
            screen_.finish();
            result.pixels = pixelsOf(rivals, race.rival);
        });
        return result;
    });
    comparison = chain_->comparison;
}

void Comparer::measure(const Request& request, const SideA& a,
                       const std::function<bool()>& cancelled, Comparison& comparison) {
    if (!comparison.rival) {
        return;
    }
    pair_.update({a.revision, picture_.revision(), chain_.revision()}, [&] {
        Pair pair{a.asStored ? pixelsOf(request.frame) : pixelsOf(a.device, a.picture),
                  reader_ ? pixelsOf(partner_->frame) : chain_->pixels};
        const bool mixed = pair.a->side.pixels.format.type != pair.b->side.pixels.format.type;
        const auto sideOf = [](const Pixels& pixels, const Frame& source) {
            return engine::ComparedSide{pixels.side.pixels, pixels.side.missing,
                                        io::holdsLinearLight(source.info()),
                                        pixels.stored ? &pixels.stored->metadata() : nullptr};
        };
        pair.frames = std::make_shared<engine::FramePair>(
            sideOf(*pair.a, *request.frame),
            sideOf(*pair.b, reader_ ? *partner_->frame : *request.frame), mixed);
        return pair;
    });
    const engine::FramePair& frames = *pair_->frames;
    ThreadPool& pool = screen_.pool();
    const auto tableOf = [&](const Region* inside, document::RegionId region) {
        auto table = std::make_shared<const ErrorTable>(
            ErrorTable{frames.format(), frames.measure(screen_, inside, cancelled), region});
        screen_.options().timeline->takeEvents();
        return table;
    };
    const auto item = std::ranges::find(request.items, request.rival->region, &document::Item::id);
    if (item == request.items.end()) {
        whole_.update(pair_.revision(), [&] { return tableOf(nullptr, 0); });
        comparison.errors = *whole_;
    } else {
        region_.update({pair_.revision(), *item},
                       [&] { return tableOf(&*item->region, item->id); });
        comparison.errors = *region_;
    }
    comparison.difference = {};
    if (const std::optional<int> channel = request.rival->mapChannel) {
        map_.update({pair_.revision(), *channel}, [&] {
            const engine::ErrorMap map = frames.errorMap(pool, *channel);
            return ErrorPicture{upload(map.image.view()), map.largestFinite};
        });
        comparison.difference = *map_;
    }
}

} // namespace txs::viewer
