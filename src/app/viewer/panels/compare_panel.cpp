#include "document/paths.hpp"
#include "io/strings.hpp"
#include "viewer/panels/chain_editor.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

void chooseLayout(Look& look, Actions& actions) {
    const float width = ui::share(5, px(2));
    for (const bool sideB : {false, true}) {
        const bool lit = look.layout == Layout::Flip && look.showsB == sideB;
        if (ui::litButton(sideB ? "B" : "A", lit, width)) {
            look.layout = Layout::Flip;
            look.showsB = sideB;
        }
        ui::tooltip(command("Flip between A and B").hint());
        ImGui::SameLine(0, px(2));
    }
    commandButton(actions, "Wipe A and B", "Wipe", width);
    ImGui::SameLine(0, px(2));
    commandButton(actions, "Difference of A and B", "Difference", ImGui::GetContentRegionAvail().x);
}

ui::Figures::Row errorRow(std::string name, const engine::ErrorFigures& of,
                          const ui::Decimals& decimals, ImU32 color) {
    const auto cell = [&](std::optional<double> value, const std::string& text) {
        return value ? ui::Figures::Cell{text, color, fmt::format("{}", *value)}
                     : ui::Figures::Cell{"–", ui::color::faint};
    };
    // Only equal images may read as 1.
    const double ssim = std::min(of.ssim().value_or(0), of.totals.differing > 0 ? 0.99999 : 1.0);
    return {std::move(name),
            {cell(of.largest(), decimals.text(of.largest().value_or(0))),
             cell(of.psnr(), fmt::format("{:.2f}", of.psnr().value_or(0))),
             cell(of.ssim(), fmt::format("{:.5f}", ssim))}};
}

void drawErrorTable(const ErrorTable& errors, const Results& results, int shown, ImU32 color) {
    constexpr int mostChannels = 4;
    const engine::ErrorFigures all = errors.of(-1);
    ui::Decimals decimals(3);
    for (const engine::ErrorFigures& channel : errors.channels) {
        decimals.note(channel.largest().value_or(0));
    }
    ui::Figures table{.headers = {"Largest", "PSNR, dB", "SSIM"}};
    table.rows.push_back(errorRow("All", all, decimals, color));
    const int channels = errors.format.channels;
    for (int channel = 0; channels > 1 && channel < channels; ++channel) {
        // Of a render's many channels, the first few and the one on screen.
        if (channels <= 2 * mostChannels || channel < mostChannels || channel == shown) {
            table.rows.push_back(
                errorRow(channelName(errors.format, channel, results.frame->labels()),
                         errors.of(channel), decimals, color));
        }
    }
    ui::drawFigures(table);
}

void drawVerdict(const ErrorTable& errors, int shown, Actions& actions) {
    const engine::ErrorFigures all = errors.of(-1);
    const device::ErrorTotals& totals = all.totals;
    if (totals.lone > 0) {
        ui::paragraph(fmt::format("Only one side has a number in {}, which the figures leave out.",
                                  io::counted(totals.lone, "sample")),
                      ui::color::warning);
    }
    if (!all.peak) {
        ui::paragraph("Some floats are past full scale, so PSNR and SSIM have no range to go by.");
    }
    if (totals.count == 0) {
        ui::paragraph("There is no sample to compare.", ui::color::warning);
    } else if (totals.differing > 0) {
        ui::paragraph(fmt::format("{} of {} samples {}.", totals.differing, totals.count,
                                  totals.differing == 1 ? "differs" : "differ"));
    } else if (totals.lone == 0) {
        ui::paragraph("Every sample is equal.", ui::color::good);
    }
    if (const std::optional<engine::PixelPlace> worst = errors.of(shown).worst()) {
        commandButton(
            actions, "Go to the worst pixel",
            fmt::format("Go to the worst pixel: {}, {}###worst", worst->x, worst->y).c_str(),
            ImGui::GetContentRegionAvail().x);
    }
}

void drawComparedFigures(const document::Document& document, const Look& look,
                         const Evaluation& live, Actions& actions) {
    const Comparison& comparison = live.results->comparison;
    if (!comparison.error.empty()) {
        ui::paragraph("No figures: the message on the canvas says why.");
    }
    if (!comparison.errors) {
        return;
    }
    const document::Item* region = document.find(comparison.errors->region);
    ui::heading(ui::fitted(region != nullptr ? "Region " + region->region->name : "Whole frame",
                           ImGui::GetContentRegionAvail().x, ui::Font::Strong));
    ui::tooltip("The figures are of the selected region, or else of the whole frame");
    drawErrorTable(*comparison.errors, *live.results, look.display.channel,
                   live.slow() ? ui::color::faint : ui::color::text);
    drawVerdict(*comparison.errors, look.display.channel, actions);
    for (const std::string& note : comparison.notes) {
        ui::paragraph(note, ui::color::warning, ui::Font::Small);
    }
}

void drawFileOfB(const std::string& path, const Partner& partner, Actions& actions) {
    const Frame* frame = partner.frame.get();
    std::string name = document::fileName(path);
    if (frame != nullptr && frame->path != path) {
        name += "/" + document::fileName(frame->path);
    }
    if (frame != nullptr && frame->info().frames > 1) {
        name += fmt::format(", frame {}", frame->position.frame);
    }
    if (frame != nullptr && frame->projection) {
        name += ", projected";
    }
    drawSideBName(name, frame != nullptr ? frame->path + "\n" + describe(frame->format()) : path,
                  actions);
}

void drawChainOfB(document::Editor& editor, const Evaluation& live, ChainEditor& steps,
                  Actions& actions) {
    const SideB before = editor.document().sideB.value_or(SideB{});
    SideB side = before;
    const Comparison& comparison = live.results->comparison;
    const auto timeRow = [](char letter, std::string_view where, double seconds) {
        ui::text(fmt::format("Time of {} ({})", letter, where), ui::color::dim);
        ImGui::SameLine();
        ui::figure(engine::formatSeconds(seconds));
    };
    if (comparison.rival && !comparison.partner.frame) {
        const Recipe& own = editor.document().recipe;
        timeRow('A',
                live.device.can().shaders
                    ? std::string(toString(steps.fixedStage(own.chain).value_or(own.stage)))
                    : live.device.name(),
                comparison.seconds);
        timeRow('B',
                side.onCpu ? "cpu" : toString(steps.fixedStage(side.chain).value_or(side.stage)),
                comparison.rivalSeconds);
    }
    ui::heading("Side B's filters");
    int runsOn = side.onCpu ? 2 : static_cast<int>(side.stage);
    if (ui::segmented("runs on", {"Fragment", "Compute", "CPU"}, runsOn)) {
        side.onCpu = runsOn == 2;
        side.stage = side.onCpu ? side.stage : static_cast<Stage>(runsOn);
    }
    steps.draw(side.chain, "Add a step to side B", [&editor](const FilterStep& step) {
        SideB longer = editor.document().sideB.value_or(SideB{});
        longer.chain.push_back(step);
        editor.setSideB(std::move(longer));
    });
    if (side != before) {
        editor.setSideB(std::move(side));
    }
    commandButton(actions, "Pin the chain as B", nullptr, ImGui::GetContentRegionAvail().x);
}

void offerFiles(Actions& actions) {
    const float half = ui::share(2);
    commandButton(actions, "Compare with a file…", "With a file…", half);
    ImGui::SameLine();
    commandButton(actions, "Compare with a folder…", "With a folder…", half);
}

} // namespace

void drawSideBName(const std::string& name, const std::string& tip, Actions& actions) {
    ImGui::AlignTextToFramePadding();
    ui::text("B", ui::color::dim);
    ImGui::SameLine();
    const float room = ImGui::GetContentRegionAvail().x - px(68);
    const float end = ImGui::GetCursorPosX() + room;
    ui::text(ui::fitted(name, room - px(6), ui::Font::Body));
    ui::tooltip(tip);
    ImGui::SameLine(end);
    commandButton(actions, "Remove side B", "Remove", px(68));
}

void drawCompare(document::Editor& editor, Look& look, const Evaluation& live, ChainEditor& steps,
                 Actions& actions) {
    const std::optional<SideB>& side = editor.document().sideB;
    if (!side && !look.comparing()) {
        ui::paragraph("Side A is the picture, after its filters. Side B is a reference image, a "
                      "stack, a folder or another chain.");
        offerFiles(actions);
        commandButton(actions, "Pin the chain as B", nullptr, ImGui::GetContentRegionAvail().x);
        return;
    }
    const bool file = side && !side->path.empty();
    if (file) {
        drawFileOfB(side->path, live.results->comparison.partner, actions);
    }
    chooseLayout(look, actions);
    if (look.layout == Layout::Difference) {
        editExposure("Gain", look.differenceStops,
                     "Brightens small errors, in stops. At 0 the colours reach to the largest.");
    }
    if (look.comparing()) {
        drawComparedFigures(editor.document(), look, live, actions);
    }
    if (!file) {
        drawChainOfB(editor, live, steps, actions);
        offerFiles(actions);
    }
}

} // namespace txs::viewer
