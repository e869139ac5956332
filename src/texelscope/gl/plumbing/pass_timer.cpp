#include "gl/plumbing/pass_timer.hpp"

#include <algorithm>

#include "gl/plumbing/pass.hpp"
#include "gl/plumbing/program.hpp"

namespace txs::gl {
namespace {

constexpr double secondsPerTick = 1e-9;

GLint64 ticksOf(const Query& query) {
    GLint64 ticks = 0;
    glGetQueryObjecti64v(query.name(), GL_QUERY_RESULT, &ticks);
    return ticks;
}

double secondsBetween(const Query& first, const Query& last) {
    return static_cast<double>(ticksOf(last) - ticksOf(first)) * secondsPerTick;
}

} // namespace

Clock PassTimer::clock() {
    if (!clock_) {
        const CpuStage stage(timeline_, StageKind::Compile, 0, "and test the clock");
        const bool honest = queriesAgreeWithFences(false) && queriesAgreeWithFences(true);
        clock_ = honest ? Clock::Gpu : Clock::Fence;
        GLint64 ticks = 0;
        glGetInteger64v(GL_TIMESTAMP, &ticks);
        gpuToCpu_ = nowSeconds() - static_cast<double>(ticks) * secondsPerTick;
    }
    return *clock_;
}

bool PassTimer::queriesAgreeWithFences(bool draw) {
    constexpr Size size{128, 128};
    const Program program = buildProgram(draw ? ProgramSource{.defines = "#define DRAW\n",
                                                              .vertex = {"common/cover.vert"},
                                                              .fragment = {"common/busy.glsl"}}
                                              : ProgramSource{.compute = {"common/busy.glsl"}});
    const Texture texture = createTexture(size, GL_R32UI);
    Passes passes;
    const RenderTarget target(passes, size, {texture});
    glUseProgram(program.name());

    // True queries agree once the work is long enough to hide the fences' own cost, which on a card
    // can be milliseconds. So a disagreement counts only for a long run, and more work follows it.
    // The first run also compiles.
    constexpr double shortest = 0.002;
    const double longEnough = software_ ? shortest : 0.03;
    constexpr unsigned mostRounds = 16384;
    // On a busy CPU, a software driver's false queries often agree by chance.
    const int toTrust = software_ ? 12 : 2;
    const int toDistrust = software_ ? 1 : 3;
    int agreed = 0;
    int disagreed = 0;
    for (unsigned rounds = 16, run = 0; agreed < toTrust && disagreed < toDistrust && run < 32;
         ++run) {
        glUniform1ui(0, std::min(rounds, mostRounds));
        glFinish();
        const double start = nowSeconds();
        const Query first = stamp();
        for (unsigned done = 0; done < rounds; done += mostRounds) {
            draw ? target.cover({}, Rect::of(size))
                 : passes.dispatch({storing(texture)}, Size{size.width / 8, size.height / 8});
        }
        const Query last = stamp();
        glFinish();
        const double wall = nowSeconds() - start;
        const double share = secondsBetween(first, last) / wall;
        if (run > 0 && wall >= shortest && share > 0.6 && share < 1.05) {
            ++agreed;
        } else if (run > 0) {
            disagreed += wall >= longEnough ? 1 : 0;
            rounds *= wall < longEnough ? 4 : 2;
        }
    }
    glUseProgram(0);
    return agreed == toTrust;
}

Query PassTimer::stamp() {
    if (spareQueries_.empty()) {
        GLuint name = 0;
        glCreateQueries(GL_TIMESTAMP, 1, &name);
        spareQueries_.emplace_back(name);
    }
    Query query = std::move(spareQueries_.back());
    spareQueries_.pop_back();
    glQueryCounter(query.name(), GL_TIMESTAMP);
    return query;
}

PassTimer::Running PassTimer::begin(StageEvent event) {
    poll();
    if (event.clock == Clock::Fence) {
        glFinish();
        event.start = nowSeconds();
    }
    return {std::move(event), stamp(), {}};
}

void PassTimer::end(Running running) {
    running.last = stamp();
    if (running.event.clock == Clock::Fence) {
        glFinish();
        running.event.seconds = nowSeconds() - running.event.start;
    }
    inFlight_.push_back(std::move(running));
    if (clock_ == Clock::Fence) {
        poll();
    }
}

bool PassTimer::poll() {
    for (; !inFlight_.empty(); inFlight_.pop_front()) {
        auto& [event, first, last] = inFlight_.front();
        if (event.clock == Clock::Fence) {
            event.querySeconds = secondsBetween(first, last);
        } else {
            GLint ready = GL_FALSE;
            glGetQueryObjectiv(last.name(), GL_QUERY_RESULT_AVAILABLE, &ready);
            if (ready == GL_FALSE) {
                return true;
            }
            event.start = static_cast<double>(ticksOf(first)) * secondsPerTick + gpuToCpu_;
            event.seconds = secondsBetween(first, last);
        }
        timeline_->record(std::move(event));
        spareQueries_.push_back(std::move(first));
        spareQueries_.push_back(std::move(last));
    }
    return false;
}

} // namespace txs::gl
